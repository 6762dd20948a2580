name: Every save of a setting
tags: [H5, saves]
settings: { seed: 7 }
steps:
  - use: ../handheld/flows/open-settings.yaml
  - name: a switch
    sweep:
      steps: [keys: "#", wait-text: Mute on]
      recovery:
        - use: ../handheld/flows/open-settings.yaml
        - expect-text: [{ regex: Mute (on|off) }, Seed 7]
  - name: a text
    sweep:
      steps: [keys: "8888 # # 0", wait-text: Seed 70]
      recovery:
        - use: ../handheld/flows/open-settings.yaml
        - expect-text: [Mute on, { regex: 'Seed 70?$' }]
  - name: over the console
    sweep:
      steps: [write-serial: "seed=123\r", wait-serial: seed is set]
      recovery:
        - use: ../handheld/flows/open-settings.yaml
        - expect-text: [Mute on, { regex: 'Seed (70|123)$' }]
        - name: the torn record does not spoil the next
          keys: "#"
        - power: cycle
        - use: ../handheld/flows/open-settings.yaml
        - expect-text: Mute off

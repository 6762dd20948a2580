name: Classic, where explorations start
tags: [explore]
settings: { seed: 7 }
steps:
  - use: ../classic/flows/start.yaml
    with: { key: 2, level: Admiral }
explore:
  within:
    - use: flows/outside-settings.yaml
    - name: not in another game
      expect-no-text: ["What is your name?", Enter the magic word, Pick a side, Find the five ships]
  moves:
    - { use: flows/reopen.yaml, with: { row: 2 } }
    - { use: flows/restart.yaml, with: { row: 2 } }
  always:
    - use: flows/sound.yaml
  finally:
    - use: flows/recovered.yaml

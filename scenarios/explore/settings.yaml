name: The settings, where explorations start
tags: [explore]
steps:
  - use: ../handheld/flows/open-settings.yaml
explore:
  within:
    - name: in no game that needs the server, whose address may be wrong by now
      expect-no-text: ["What is your name?", Enter the magic word]
  always:
    - use: flows/sound.yaml
  finally:
    - { use: flows/recovered.yaml, with: { seed: Seed } }

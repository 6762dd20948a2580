name: Space, where explorations start
tags: [explore]
settings: { seed: 7 }
steps:
  - use: ../space/flows/open.yaml
  - wait-text: Pick a side
explore:
  within:
    - use: flows/outside-settings.yaml
    - name: not in another game
      expect-no-text: ["What is your name?", Enter the magic word, BATTLESHIP, Find the five ships]
  moves:
    - { use: flows/reopen.yaml, with: { row: 3 } }
    - { use: flows/restart.yaml, with: { row: 3 } }
  always:
    - use: flows/sound.yaml
  finally:
    # A row of ships can look like text that cannot be read, which would fail `expect-no-text`.
    - use: flows/recovered-offline.yaml

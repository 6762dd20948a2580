name: RiddleShip, where explorations start
tags: [explore]
settings: { seed: 7 }
steps:
  - use: ../riddleship/flows/open.yaml
  - wait-text: Find the five ships
explore:
  within:
    - use: flows/outside-settings.yaml
    - name: not in another game
      expect-no-text: ["What is your name?", Enter the magic word, BATTLESHIP, Pick a side]
  moves:
    - { use: flows/reopen.yaml, with: { row: 4 } }
    - { use: flows/restart.yaml, with: { row: 4 } }
  always:
    - use: flows/sound.yaml
  finally:
    - use: flows/recovered.yaml

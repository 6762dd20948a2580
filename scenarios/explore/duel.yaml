name: Duel, where explorations start
tags: [explore]
boards: [jan, ada]
settings: { seed: 7 }
steps:
  - use: ../duel/flows/pair.yaml
explore:
  within:
    - use: flows/outside-settings.yaml
    - name: not in another game
      expect-no-text: ["What is your name?", BATTLESHIP, Pick a side, Find the five ships]
  moves:
    - { use: flows/reopen.yaml, with: { row: 1 } }
    - { use: flows/restart.yaml, with: { row: 1 } }
  always:
    - use: flows/sound.yaml
    - use: flows/duel-rules.yaml
  finally:
    - { use: flows/recovered.yaml, board: jan }
    - { use: flows/recovered.yaml, board: ada }

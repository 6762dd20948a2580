name: Armada, where explorations start
tags: [explore]
boards: [jan, ada]
settings: { seed: 7 }
steps:
  - repeat:
      for: player
      in: [jan, ada]
      steps: [{ use: ../armada/flows/join.yaml, board: "${player}" }]
  - use: ../armada/flows/place-fleet.yaml
    with: { fleet: crossing }
  - use: ../armada/flows/place-fleet.yaml
    with: { fleet: stacked }
    board: ada
  - use: ../armada/flows/begin-first-round.yaml
  - use: ../armada/flows/begin-first-round.yaml
    board: ada
explore:
  within:
    - use: flows/outside-settings.yaml
    - name: not in another game
      expect-no-text: [Enter the magic word, BATTLESHIP, Pick a side, Find the five ships]
  moves:
    - { use: flows/reopen.yaml, with: { row: 0 } }
    - { use: flows/restart.yaml, with: { row: 0 } }
  always:
    - use: flows/sound.yaml
    - use: flows/armada-rules.yaml
  finally:
    - { use: flows/recovered.yaml, board: jan }
    - { use: flows/recovered.yaml, board: ada }

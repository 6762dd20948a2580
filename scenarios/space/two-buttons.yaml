name: The Empire wins with the two buttons alone
tags: [H2, S3, S4, S5]
settings: { seed: 4 }
steps:
  - use: flows/start.yaml
    with: { row: 0, side: Empire }
  - use: flows/fire-with-buttons.yaml
    with:
      - { ship: Star Destroyer, layers: 6, right: 3, down: 2, at: C4 layer 7, result: 4 ships destroyed }
      - { ship: Interdictor, down: 2, at: E4 layer 7, result: 6 hits }
      - { ship: Dreadnought, right: 2, at: E6 layer 7, result: Nebulon-B destroyed }
      - { ship: Dreadnought, right: 4, at: E2 layer 7, result: 2 ships destroyed }
      - { ship: Broadside, layers: 1, right: 2, down: 2, at: G4 layer 8, result: 1 hit }
      - { ship: Interdictor, right: 1, at: G5 layer 8, result: 4 hits }
      - { ship: Dreadnought, layers: 4, right: 6, down: 2, at: A3 layer 4, result: 4 hits }
      - { ship: Dreadnought, right: 1, down: 1, at: B4 layer 4, result: 3 hits }
      # The Star Destroyer has sat out seven turns.
      - { ship: Star Destroyer, at: B4 layer 4, result: Marauder destroyed }
      - { ship: Interdictor, layers: 2, right: 3, at: B7 layer 6, result: Millennium Falcon destroyed }
      - { ship: Dreadnought, layers: 3, down: 3, at: E7 layer 1, result: X-wing destroyed }
  - wait-text: [Pick a ship, 1 ship left]
  - press: [ok, ok 600ms, next x6, ok, next x4, next 600ms x2]
  - wait-text: Aim G3 layer 7
  - press: ok
  - wait-text: Victory
  - press: [ok, ok]
  - wait-text: Pick a side
  - use: ../handheld/flows/always-quick.yaml

name: The Rebels destroy the Empire's fleet
tags: [S3, S4, S5]
settings: { seed: 88 }
steps:
  - use: flows/start.yaml
    with: { row: 1, side: Rebels }
  - wait-text: [Empire, 10 ships left]
  # Four ships that rest three turns each take it in turns.
  - use: flows/fire.yaml
    with:
      - { ship: Mon Calamari, move: "3 666 88", at: C4 layer 2, result: 8 hits }
      - { ship: Nebulon-B, move: "1 666 888", at: F7 layer 1, result: 2 ships destroyed }
      - { ship: Nebulon-B, move: "3 444 2", at: E4 layer 2, result: 2 ships destroyed }
      - { ship: Nebulon-B, move: "1 44", at: E2 layer 1, result: TIE Advanced destroyed }
      - { ship: Mon Calamari, move: "66 8", at: F4 layer 1, result: TIE Fighter destroyed }
  - name: The Empire has only its four heavy ships left, and all of them rest
    wait-text: [4 ships left, The enemy passed]
  - use: flows/fire.yaml
    with:
      - { ship: Nebulon-B, move: "44 222", at: C2 layer 1, result: 4 hits }
      - { ship: Nebulon-B, move: "2", at: B2 layer 1, result: 2 hits }
      - { ship: Nebulon-B, move: "66", at: B4 layer 1, result: Star Destroyer destroyed }
  - wait-text: [Pick a ship, 3 ships left]
  - keys: "3"
  - snapshot-screen: wrecks
  - use: flows/fire.yaml
    with:
      - { ship: Mon Calamari, move: "1 44 8888", at: F2 layer 1, result: Interdictor destroyed }
      - { ship: Nebulon-B, move: "11 4 22", at: D1 layer 7, result: 2 hits }
      - { ship: Nebulon-B, move: "2", at: C1 layer 7, result: Dreadnought destroyed }
  - wait-text: [Pick a ship, 1 ship left]
  - keys: "# 333 666666 8888 #"
  - wait-text: [Victory, You destroyed the enemy's whole fleet.]
  - keys: "#"
  - wait-text: [You win!, 0 ships left]
  - snapshot-screen: won
  - keys: "#"
  - wait-text: Pick a side
  - use: ../handheld/flows/always-quick.yaml

name: A battle in Space goes on after a power cut
tags: [H5]
settings: { seed: 7 }
steps:
  - use: flows/start.yaml
    with: { row: 0, side: Empire }
  - use: flows/fire.yaml
    with: { ship: Star Destroyer, move: "1 6666 8", at: B5 layer 8, result: X-wing destroyed }
  - power: cycle
  - use: flows/open.yaml
  - wait-text: [Paused, "Empire: 10 ships against 10"]
  - snapshot-screen: menu
  - press: ok
  - name: The computer still has its shot
    wait-text: [Pick a ship, 10 ships left, Mon Calamari A7 layer 1]
  - name: The Star Destroyer still rests, and the Mon Calamari lacks only its last column
    use: flows/fire.yaml
    with:
      - { ship: Interdictor, move: "1 666666", at: A7 layer 8, result: 2 hits }
      - { ship: Dreadnought, move: "88", at: C7 layer 8, result: Mon Calamari destroyed }

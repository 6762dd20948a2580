name: A shot is seen in flight, and then the enemy has its turn
tags: [S4]
requires: [sim]
settings: { seed: 7 }
steps:
  - use: flows/start.yaml
    with: { row: 0, side: Empire }
  - wait-text: Pick a ship
  - keys: "##"
  - expect-text: Firing
  - wait-text: Enemy's turn
  - wait-text: Pick a ship

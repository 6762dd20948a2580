name: Classic goes on after a power cut, even in the middle of a round
tags: [H5, H7]
settings: { seed: 7 }
steps:
  - use: flows/start.yaml
    with: { key: 1, level: Difficult }
  - use: flows/shoot.yaml
    with: { row: 9, column: 1, result: "Row 9, column 1: hit" }
  - power: cycle
  - use: flows/open.yaml
  - wait-text: [Paused, "Difficult: 5 ships against 5"]
  - snapshot-screen: menu
  - press: ok
  - name: The computer still has its shot, the same as without the cut
    wait-text: [Your grid, Difficult, "Row 2, column 4: miss"]
  - use: flows/shoot.yaml
    with: { row: 9, column: 2, result: You sank the Patrol Boat }

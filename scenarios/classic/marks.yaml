name: Misses, hits and a sunk ship are marked X, H and K
tags: [C4, C6]
settings: { seed: 7 }
steps:
  - use: flows/start.yaml
    with: { key: 0, level: Easy }
  - use: flows/shoot.yaml
    with: { row: 3, column: 3, result: "Row 3, column 3: miss" }
  - use: flows/shoot.yaml
    with: { row: 4, column: 9, result: "Row 4, column 9: hit" }
  - wait-text: [Your grid, "Row 4, column 7: hit"]
  - use: flows/shoot.yaml
    with: { row: 5, column: 5, result: "Row 5, column 5: miss" }
  - name: Easy does not follow up its hit
    wait-text: [Your grid, "Row 3, column 3: miss"]

  - use: flows/shoot.yaml
    with: { row: 9, column: 1, result: "Row 9, column 1: hit" }
  - use: flows/shoot.yaml
    with: { row: 9, column: 2, result: You sank the Patrol Boat }
  - name: Each mark stands in its row
    wait-text: [3 X, 4 H, 5 X, 9 K K]
  - snapshot-screen: miss-hit-and-sunk

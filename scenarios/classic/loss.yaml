name: The Admiral sinks the player's whole fleet
tags: [C5, C6, C7]
settings: { seed: 114 }
steps:
  - use: flows/start.yaml
    with: { key: 2, level: Admiral }
  # On an empty grid a ship fits over the four middle cells in the most ways, so it starts there.
  - use: flows/miss.yaml
    with:
      - { row: 0, column: 0, answer: "Row 4, column 4: hit" }
      - { row: 0, column: 1, answer: "Row 4, column 5: hit" }
      - { row: 0, column: 2, answer: "Row 4, column 6: hit" }
      - { row: 0, column: 3, answer: "Row 4, column 3: miss" }
      - { row: 0, column: 4, answer: Your Aegis Cruiser is sunk }
      - { row: 0, column: 5, answer: "Row 5, column 2: hit" }
      - { row: 0, column: 6, answer: "Row 6, column 2: hit" }
      - { row: 0, column: 7, answer: "Row 4, column 2: hit" }
      - { row: 0, column: 8, answer: Your Destroyer is sunk }
      - { row: 0, column: 9, answer: "Row 7, column 4: hit" }
      - { row: 2, column: 0, answer: Your Patrol Boat is sunk }
      - { row: 2, column: 1, answer: "Row 5, column 8: miss" }
      - { row: 2, column: 2, answer: "Row 1, column 5: hit" }
  - snapshot-screen: under-fire
  - use: flows/miss.yaml
    with:
      - { row: 2, column: 3, answer: "Row 1, column 4: hit" }
      - { row: 2, column: 4, answer: "Row 1, column 6: miss" }
      - { row: 2, column: 5, answer: "Row 1, column 3: hit" }
      - { row: 2, column: 6, answer: "Row 1, column 2: hit" }
      - { row: 2, column: 7, answer: Your Carrier is sunk }
      - { row: 2, column: 8, answer: "Row 8, column 7: hit" }
      - { row: 2, column: 9, answer: "Row 7, column 7: hit" }
  - use: flows/shoot.yaml
    with: { row: 4, column: 0, result: "Row 4, column 0: miss" }
  - name: the end of a game is saved too
    sweep:
      steps: [wait-text: [Your grid, Your Submarine is sunk]]
      recovery:
        - use: flows/open.yaml
        - wait-text: { regex: "Admiral: 1 ship against 5|BATTLESHIP" }
  - wait-text: [The computer wins, You fired 21 shots]
  - snapshot-screen: lost
  - keys: "#"
  - wait-text: Choose a level
  - use: ../handheld/flows/always-quick.yaml

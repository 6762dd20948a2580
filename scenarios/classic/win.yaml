name: Classic is won against Difficult with the two buttons alone
tags: [H2, C2, C3, C6, C7]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: BATTLESHIP
  - press: [ok, next, ok]
  - wait-text: [Lay your fleet, Difficult]
  - use: flows/lay-with-buttons.yaml
    with:
      - { ship: Carrier, right: 1, down: 1 }
      - { ship: Destroyer, right: 1, down: 2, turns: 1 }
      - { ship: Aegis Cruiser, right: 2, down: 1 }
      - { ship: Submarine, right: 3, down: 2, turns: 1 }
      - { ship: Patrol Boat, right: 7, down: 1 }
  - wait-text: Fleet ready
  - press: ok

  # After its first hit, Difficult fires beside its hits until the ship sinks.
  - use: flows/shoot-with-buttons.yaml
    with:
      - { right: 1, result: "Row 0, column 1: hit", answer: "Row 2, column 4: miss" }
      - { right: 1, result: "Row 0, column 2: hit", answer: "Row 4, column 7: hit" }
      - { right: 1, result: "Row 0, column 3: hit", answer: "Row 4, column 6: hit" }
      - { right: 1, result: You sank the Destroyer, answer: "Row 4, column 5: hit" }
      - { right: 4, result: "Row 0, column 8: hit", answer: Your Aegis Cruiser is sunk }
      - { down: 1, result: "Row 1, column 8: hit" }
      - { down: 1, result: You sank the Submarine }
      - { right: 1, down: 2, result: "Row 4, column 9: hit" }
      - { down: 1, result: "Row 5, column 9: hit" }
      - { down: 1, result: "Row 6, column 9: hit" }
      - { down: 1, result: You sank the Aegis Cruiser }
      - { right: 5, result: "Row 7, column 4: hit" }
      - { right: 1, result: "Row 7, column 5: hit" }
      - { right: 1, result: "Row 7, column 6: hit" }
      - { right: 1, result: "Row 7, column 7: hit" }
      - { right: 1, result: You sank the Carrier }
      - { right: 3, down: 2, result: "Row 9, column 1: hit" }
      - { right: 1, result: You sank the Patrol Boat, answer: You win! }
  - name: A shot for each of the fleet's 18 cells
    wait-text: You fired 18 shots
  - snapshot-screen: won
  - press: ok 600ms
  - wait-text: [Armada, Settings]
  - use: ../handheld/flows/always-quick.yaml

# The Carrier, the Cruiser and the Destroyer have paths.
steps:
  - use: ../place-ship.yaml
    with:
      - { x: 0, y: 0, right: 3 }
      - { x: 8, y: 2, turns: 1 }
      - { x: 1, y: 3, right: 2, down: 2 }
      - { x: 0, y: 7, turns: 1 }
      - { x: 5, y: 8, right: 2, down: 1 }

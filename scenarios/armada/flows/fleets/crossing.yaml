# The Carrier's path crosses the Destroyer's at 5,2. The Cruiser circles on its own.
steps:
  - use: ../place-ship.yaml
    with:
      - { x: 0, y: 2, right: 1 }
      - { x: 9, y: 0, turns: 1 }
      - { x: 0, y: 5, right: 1, down: 1 }
      - { x: 6, y: 8 }
      - { x: 5, y: 1, down: 3 }

steps:
  - use: ../place-ship.yaml
    with:
      - { x: 1, y: 1 }
      - { x: 8, y: 2, turns: 1 }
      - { x: 2, y: 4 }
      - { x: 0, y: 6, turns: 1 }
      - { x: 5, y: 8 }

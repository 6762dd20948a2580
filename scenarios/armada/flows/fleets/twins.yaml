# The Cruiser and the Submarine, of one length, both want 3,5 on their first step.
steps:
  - use: ../place-ship.yaml
    with:
      - { x: 0, y: 0 }
      - { x: 9, y: 0, turns: 1 }
      - { x: 0, y: 5, right: 3 }
      - { x: 3, y: 4, down: 3 }
      - { x: 7, y: 8 }

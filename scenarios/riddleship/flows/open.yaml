# From the picker to RiddleShip, with the two buttons.
steps:
  - wait-text: Battleship
  - press: [next x4, ok]

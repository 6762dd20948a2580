# From the picker to Classic, with the two buttons.
steps:
  - wait-text: Battleship
  - press: [next x2, ok]

# From the picker to Space, with the two buttons.
steps:
  - wait-text: Battleship
  - press: [next x3, ok]

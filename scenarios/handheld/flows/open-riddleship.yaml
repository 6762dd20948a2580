# From power-on to RiddleShip's grid.
steps:
  - wait-text: Battleship
  - keys: "22 #"
  - wait-text: Misses left

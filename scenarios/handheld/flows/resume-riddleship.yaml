# From power-on, by way of the menu that offers a saved game, back to RiddleShip's grid.
steps:
  - wait-text: Battleship
  - keys: "22 #"
  - wait-text: [Paused, Resume]
  - keys: "#"
  - wait-text: Misses left

# Switches off and on, gives up the saved RiddleShip game, and fires at E5 in a new one.
steps:
  - power: cycle
  - wait-text: Battleship
  - keys: "22 # 8 # 8888 6666 #"
  - wait-text: Last shot E5

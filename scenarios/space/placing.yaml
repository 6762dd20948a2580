name: The Empire's ships are placed by hand, turned and kept apart
tags: [S1, S2, H2, H4]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: [Empire, Rebels, Death Star]
  - snapshot-screen: sides
  - keys: "# 6#"
  - wait-text: [0 of 10 placed, Star Destroyer 3x4, A1 layer 1]

  - name: Turned, it is four cells wide, so it stops at column 5
    keys: "5 6666666"
  - wait-text: [Star Destroyer 4x3, A5 layer 1]
  - keys: "# 666"
  - wait-text: [Interdictor 2x3, The ship overlaps another.]
  - keys: "#"
  - wait-tone: 175
  - expect-text: 1 of 10 placed
  - name: The same cells of the next layer are free
    keys: "3 #"
  - wait-text: [2 of 10 placed, Dreadnought 1x3]

  - name: With the buttons, a held OK leads to the layer and the turn
    press: [next 600ms x4, ok 600ms, next x7, next 600ms, ok]
  - wait-text: [Dreadnought 3x1, E1 layer 1]
  - press: ok
  - keys: "#"
  - name: A ship appears in its layer's first gap
    wait-text: [Broadside 3x2, A2 layer 1]
  - keys: "888888 #"
  - wait-text: Tartan Cruiser 1x2
  - keys: "6 #"
  - wait-text: TIE Advanced 1x1
  - keys: "6666 88888 #"
  - wait-text: [7 of 10 placed, TIE Fighter 1x1]
  - keys: "666666 888888"
  - wait-text: G8 layer 1
  - snapshot-screen: by-hand
  - keys: "0"
  - wait-text: Fleet ready
  - name: The ships placed at random are taken back together
    keys: "*"
  - wait-text: 7 of 10 placed
  - keys: "# 3# 3#"
  - wait-text: [10 of 10 placed, Fleet ready]
  - keys: "#"
  - name: The computer takes the other side
    wait-text: [Empire (you), 10 ships left, Rebels, 11 ships left]

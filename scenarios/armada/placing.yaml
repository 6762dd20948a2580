name: Ships stay on the board, off each other, and on their paths
tags: [A3, A4, A13, H4]
boards: [jan]
steps:
  - use: flows/join.yaml
  - use: flows/start-placing.yaml

  - name: The Carrier stops at the edge
    keys: "24 6666666"
  - wait-text: Carrier At 5,0
  - name: Turned in the last row, it is pulled back on to the board
    keys: "8888888888 5"
  - wait-text: Carrier At 5,5
  - keys: "##"

  - name: The Battleship across the Carrier
    keys: "666 888888"
  - wait-text: It overlaps another ship.
  - snapshot-screen: overlap
  - keys: "#"
  - use: flows/dismiss.yaml
    with: { saying: The ship overlaps another. }

  - name: From 2,1 its path cannot reach past column 6
    keys: "4 22222 # 666666 88"
  - wait-text: Battleship At 6,3
  - name: A near corner that leaves the ship inside the rectangle
    keys: "# 42 #"
  - use: flows/dismiss.yaml
    with: { saying: "The ship's top-left cell must lie on its path." }
  - name: One row down, the ship is on the top edge
    keys: "8"
  - snapshot-screen: path
  - keys: "#"

  - name: The Cruiser is laid, taken back, and laid a row lower
    keys: "## * 88 ##"
  - keys: "## 88888888 ##"
  - use: flows/set-sail.yaml
  - wait-text: Waiting for an opponent to join room 1.
  - expect-sql:
      query: select x, y, direction, health, path from ships order by ship
      rows:
        - [5, 5, down, 5, null]
        - [2, 1, across, 4, "[[1,1],[6,3]]"]
        - [0, 2, across, 3, null]
        - [0, 0, across, 3, null]
        - [0, 9, across, 2, null]

  - name: A fleet is placed once
    power: cycle
  - use: flows/remote/join.yaml
  - use: flows/take-turn.yaml
  - wait-text: Round 1 is open.

name: All five of RiddleShip's ships are found
tags: [R1, R2, R3]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: [Find the five ships, "Misses left: 30"]
  - use: flows/fire.yaml
    with:
      - { news: "Last shot A1: miss" }
      - { move: "6", news: "Last shot A2: hit" }
      - { move: "6", news: "Last shot A3: hit" }
      - { move: "6", news: "Last shot A4: hit" }
      - { move: "6", news: A5 sank the Battleship }
      - { move: "88", news: "Last shot C5: miss" }
      - { move: "66 88", news: "Last shot E7: miss" }
      - { move: "6 88", news: "Last shot G8: miss" }
  - wait-text: "Misses left: 26"

  # A cell tried again costs nothing, be it a miss or a hit.
  - use: flows/fire.yaml
    with:
      - { news: G8 was tried before }
      - { move: "8", news: "Last shot H8: hit" }
      - { news: H8 was tried before }
  - expect-text: "Misses left: 26"
  - keys: "4"
  - wait-text: "Last shot H8: hit"
  - snapshot-screen: under-way

  - use: flows/fire.yaml
    with:
      - { news: "Last shot H7: hit" }
      - { move: "66", news: "Last shot H9: hit" }
      - { move: "444", news: "Last shot H6: hit" }
      - { move: "4", news: H5 sank the Aircraft Carrier }
      - { move: "88", news: "Last shot J5: hit" }
      - { move: "4", news: J4 sank the PT Boat }
      - { move: "4 22", news: "Last shot H3: hit" }
      - { move: "2", news: "Last shot G3: hit" }
      - { move: "2", news: F3 sank the Cruiser }
      - { move: "4 22", news: "Last shot D2: hit" }
      - { move: "2", news: "Last shot C2: hit" }
      - { move: "2", news: Victory }
  - name: Four misses and the fleet's 17 cells
    wait-text: You sank all five ships with 21 shots.
  - snapshot-screen: victory
  - keys: "#"
  - wait-text: [B2 sank the Submarine, "Misses left: 26"]
  - snapshot-screen: all-sunk
  - use: ../handheld/flows/always-quick.yaml

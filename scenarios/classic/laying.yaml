name: Classic opens with music, and refuses a ship that does not fit
tags: [C1, C2, C3]
steps:
  - use: flows/open.yaml
  - wait-text: [BATTLESHIP, "Press # to start"]
  - wait-tone: [294, 440, 392, 440, 587]
  - snapshot-screen: title
  - keys: "#"
  - wait-text: [0 Easy, 1 Difficult, 2 Admiral]
  - snapshot-screen: levels
  - keys: "1"
  - wait-text: [Lay your fleet, Difficult, "Carrier, 5 cells"]

  - name: The initial flashes on gold in the first cell
    repeat:
      times: 2
      steps:
        - expect-color: { x: 26, y: 41, color: "#0c3860" }
          timeout: 1s
        - expect-color: { x: 26, y: 41, color: "#ffc438" }
          timeout: 1s

  - name: From column 6, five cells would end in column 10
    keys: "666666 0"
  - wait-text: Carrier would stick out
  - keys: "1"
  - wait-text: Destroyer, 4 cells
  - name: From column 3, four cells would reach the Carrier
    keys: "444 0"
  - wait-text: Destroyer would overlap
  - keys: "#"
  - snapshot-screen: { name: overlap, mask: [[85, 40, 19, 19]] }
  - keys: "1"
  - wait-text: Aegis Cruiser, 4 cells
  - name: The starting cell stops at row 9, where nothing can lie downward
    keys: "88888888888 1"
  - wait-text: Aegis Cruiser would stick out
  - keys: "0"
  - wait-text: Submarine, 3 cells
  - keys: "22 0"
  - wait-text: Patrol Boat, 2 cells
  - keys: "444 1"
  - wait-text: "Fleet ready. Press # to start"
  - snapshot-screen: fleet
  - keys: "#"
  - wait-text: [Computer's grid, Your turn]

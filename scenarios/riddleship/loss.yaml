name: The thirtieth miss loses RiddleShip
tags: [R2, R3, R4]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: [Find the five ships, "Misses left: 30"]
  - use: flows/fire.yaml
    with:
      - { move: "6", news: "Last shot A2: hit" }
      - { move: "6", news: "Last shot A3: hit" }
      - { move: "6", news: "Last shot A4: hit" }
      - { move: "6", news: A5 sank the Battleship }
  - name: Columns 6 to 10 of rows A to E are open water
    keys: "6#6#6#6#6#  8#4#4#4#4#  8#6#6#6#6#  8#4#4#4#4#  8#6#6#6#6#"
  - wait-text: ["Last shot E10: miss", "Misses left: 5"]
  - keys: "8#4#4#4#"
  - wait-text: ["Last shot F7: miss", "Misses left: 1"]
  - expect-no-text: Defeat
  - keys: "4#"
  - wait-text: [Defeat, You sank 1 of the five ships.]
  - keys: "#"
  - wait-text: "Misses left: 0"
  - snapshot-screen: uncovered
  - keys: "#"
  - wait-text: [Find the five ships, "Misses left: 30"]

name: RiddleShip goes on after a power cut
tags: [H5]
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
  - snapshot-screen: three-hits
  - power: cycle
  - use: flows/open.yaml
  - wait-text: [Paused, "5 ships afloat, misses left: 29"]
  - press: ok
  - wait-text: ["Last shot A4: hit", "Misses left: 29"]
  - snapshot-screen: three-hits
  - use: flows/fire.yaml
    with:
      - { move: "6", news: A5 sank the Battleship }

name: The directions and New Game are at hand in the middle of RiddleShip
tags: [R4]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: [Find the five ships, "Misses left: 30"]
  - snapshot-screen: start
  - use: flows/fire.yaml
    with:
      - { news: "Last shot A1: miss" }
      - { move: "6", news: "Last shot A2: hit" }
  - keys: "*"
  - wait-text: [Resume, New Game, Directions, Leave]
  - keys: "88 #"
  - wait-text: Sink them all before your 30th miss.
  - snapshot-screen: directions
  - keys: "#"
  - wait-text: ["Last shot A2: hit", "Misses left: 29"]
  - keys: "* 8 #"
  - wait-text: [Find the five ships, "Misses left: 30"]
  - snapshot-screen: start

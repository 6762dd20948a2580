name: RiddleShip is won with the two buttons alone
tags: [H2, R1, R2]
settings: { seed: 7 }
steps:
  - use: flows/open.yaml
  - wait-text: [Find the five ships, "Misses left: 30"]
  - use: flows/fire-with-buttons.yaml
    with:
      - { right: 1, news: "Last shot A2: hit" }
      - { right: 1, news: "Last shot A3: hit" }
      - { right: 1, news: "Last shot A4: hit" }
      - { right: 1, news: A5 sank the Battleship }
      - { right: 7, down: 1, news: "Last shot B2: hit" }
      - { down: 1, news: "Last shot C2: hit" }
      - { down: 1, news: D2 sank the Submarine }
      - { right: 1, down: 2, news: "Last shot F3: hit" }
      - { down: 1, news: "Last shot G3: hit" }
      - { down: 1, news: H3 sank the Cruiser }
      - { right: 2, news: "Last shot H5: hit" }
      - { right: 1, news: "Last shot H6: hit" }
      - { right: 1, news: "Last shot H7: hit" }
      - { right: 1, news: "Last shot H8: hit" }
      - { right: 1, news: H9 sank the Aircraft Carrier }
      - { right: 5, down: 2, news: "Last shot J4: hit" }
      - { right: 1, news: Victory }
  - wait-text: You sank all five ships with 17 shots.
  - press: [ok, ok]
  - wait-text: Find the five ships

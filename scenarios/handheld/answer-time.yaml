name: A key is answered on the panel within 100 ms, even by a whole new screen
tags: [H2, H6]
requires: [sim]
settings: { seed: 1 }
steps:
  - name: the first screen does not wait for Wi-Fi
    wait-text: [Battleship, Joining Wi-Fi, choose]
    timeout: 400ms

  - use: flows/answered.yaml
    with:
      - { key: "#", by: [What is your name?, backward] }
      - { key: "*", by: [Battleship, choose] }
  - keys: "88"
  - use: flows/answered.yaml
    with:
      - { key: "#", by: ["Press # to start", directions] }
      - { key: "#", by: [Choose a level, choose] }
      - { key: "2", by: [Lay your fleet, try here] }
      - { key: "5", by: [Fleet ready, take back] }
      - { key: "#", by: [Which row?, fire] }

  - name: a button is answered as it comes up
    hold: next
  - delay: 50ms
  - release: next
  - delay: 100ms
  - expect-text: Fire at row 0, column 1?

  - name: and while a shell is in the air
    keys: "#"
  - use: flows/answered.yaml
    with: { key: "*", by: [New Game] }

  - name: the Admiral weighs every position of every ship, the most at the start
    keys: "#"
  - repeat:
      for: cell
      in: ["44", "99"]
      steps:
        - wait-text: Which row?
        - keys: ${cell}
        - wait-text: The computer fires
  - use: flows/always-quick.yaml

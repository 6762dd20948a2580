name: Armada is won with the two buttons alone
tags: [H2, H4]
steps:
  - use: flows/remote/join.yaml
  - use: flows/remote/place.yaml

  - wait-text: Wi-Fi ready
  - press: ok
  - name: Forward to d, back to c, and back past a to Done
    press: [ok, next x3, ok, ok 600ms, next 600ms, ok, next x2, ok]
  - snapshot-screen: name
  - press: [next 600ms x5, ok]
  - wait-text: ace, you are in room 1.
  - press: [ok, ok]

  - wait-text: Five ships
  - press: ok 600ms
  - name: Turn the Carrier
    press: ok 600ms
  - wait-text: Turn this ship, or go back a step?
  - name: Lay it in column 6, with a path to column 7
    press: [ok, next x6, ok, next, ok, ok]
  - name: The others where they are offered, and set sail
    press: [ok x8, ok]
  - wait-text: Round 1 is open.
  - expect-sql:
      query: select x, y, direction, path from ships where name = 'ace' and ship = 0
      rows: [[6, 0, down, "[[6,0],[7,0]]"]]
  - press: [ok, ok 600ms]

  - use: flows/buttons/shoot.yaml
    with: { y: 0, cells: 5 }
  - use: flows/buttons/send-turn.yaml
  - use: flows/remote/turn.yaml
    with: { round: 1 }

  - wait-text: You have 30 JanBucks.
  - press: ok
  - use: flows/remote/turn.yaml
    with: { round: 2 }
  - use: flows/buttons/shoot.yaml
    with: [{ y: 1, cells: 4 }, { y: 2, cells: 3 }, { y: 3, cells: 3 }, { y: 4, cells: 2 }]
  - use: flows/buttons/send-turn.yaml
  - wait-text: [You won!, Your score is 17.]
  - name: The other option is the leaderboard
    press: [next, ok]
  - wait-text: [1. ace 17, 2. ada 0]

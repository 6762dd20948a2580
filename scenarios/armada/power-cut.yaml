name: A power cut loses neither the session, a half-placed fleet, nor a turn
tags: [A1, A2, A18, H5]
boards: [jan]
steps:
  - use: flows/remote/join.yaml
  - use: flows/remote/place.yaml
  - use: flows/join.yaml
  - use: flows/start-placing.yaml
  - use: flows/place-ship.yaml
    with: [{ x: 2, y: 7, right: 3, down: 2 }, { x: 9, y: 1, turns: 1 }]
  - wait-text: Ship 3 of 5

  - power: cycle
  - use: flows/take-turn.yaml
  - wait-text: Ship 3 of 5
  - snapshot-screen: two-ships-kept
  - use: flows/place-ship.yaml
    with: [{ x: 0, y: 1 }, { x: 0, y: 2 }, { x: 0, y: 3 }]
  - use: flows/set-sail.yaml
  - use: flows/begin-first-round.yaml
  - use: flows/shoot.yaml
    with: { at: ada, y: 0, cells: 2 }

  - power: cycle
  - use: flows/take-turn.yaml
  - use: flows/begin-round.yaml
    with: { round: 1, money: 10 }
  - wait-text: [Round 1 6 JanBucks, Orders 2 moves]
  - use: flows/send-turn.yaml
  - wait-text: Waiting for ada.

  - name: The round is played while the device is off
    power: cut
  - use: flows/remote/turn.yaml
    with: { round: 1 }
  - power: restore
  - use: flows/take-turn.yaml
  - wait-text: "You had 2 hits, 0 misses."
  - use: flows/begin-round.yaml
    with: { round: 2, money: 21 }
  - wait-text: Orders 0 moves
  - expect-sql: { query: "select room, name from seats", rows: [[1, ada], [1, jan]] }
  - name: The Carrier has taken a step on the path that it got before the first cut
    expect-sql:
      query: select x, y, path from ships where name = 'jan' and ship = 0
      rows: [[3, 7, "[[2,7],[5,9]]"]]

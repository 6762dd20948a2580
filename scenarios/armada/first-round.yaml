name: Two handhelds play a first round of Armada
tags: [A1, A3, A5, A7, A9, A11, A13, A17]
boards: [jan, ada]
steps:
  - use: flows/join.yaml
  - snapshot-screen: main-menu
  - use: flows/join.yaml
    board: ada

  - use: flows/place-fleet.yaml
    with: { fleet: spread }
  - use: flows/place-fleet.yaml
    with: { fleet: stacked }
    board: ada

  # jan hits the Carrier twice, and misses once.
  - use: flows/begin-first-round.yaml
  - use: flows/shoot.yaml
    with: [{ at: ada, x: 3, y: 0, cells: 3 }]
  - wait-text: Round 1 4 JanBucks
  - snapshot-screen: turn-menu
  - use: flows/send-turn.yaml
  - wait-text: Waiting for ada.
  - snapshot-screen: waiting
  - name: No shot lands before the last turn is in
    expect-sql: { query: select count(*) from shoot_record, rows: [[0]] }

  # ada misses, and then hits the Cruiser.
  - use: flows/begin-first-round.yaml
    board: ada
  - use: flows/shoot.yaml
    with: { at: jan, x: 1, y: 4, cells: 2 }
    board: ada
  - use: flows/send-turn.yaml
    board: ada

  # Each had 10, paid 2 a shot, earned 5 a hit, and gets 5 for the new round.
  - wait-text: ["You had 2 hits, 1 miss.", You earned 10 JanBucks., Your fleet took 1 hit.]
  - snapshot-screen: report
  - use: flows/begin-round.yaml
    with: { round: 2, money: 19 }
  - use: flows/begin-round.yaml
    with: { round: 2, money: 16 }
    board: ada
  - expect-sql: { query: "select name, money from users", rows: [[jan, 19], [ada, 16]] }
  - expect-sql: { query: "select name, score from seats", rows: [[jan, 2], [ada, 1]] }
  - snapshot-db:
      name: after-round-1
      tables: [users, rooms, seats, ships, turn_numbers, turn_updates, shoot_record]

  - use: flows/look.yaml
    with: { at: Your fleet }
  - expect-text: Health 5/5 4/4 2/3 3/3 2/2
  - snapshot-screen: jans-fleet
  - use: flows/look.yaml
    with: { at: "jan's board" }
    board: ada
  - expect-text: 1 hit, 1 miss, 0 spies
    board: ada
  - snapshot-screen: what-ada-knows
    board: ada

name: Only a sunk fleet leads to a new Duel, and the loser may start it
tags: [duel, D2, D6, D7]
boards: [jan, ada]
steps:
  - use: flows/one-shot-from-winning.yaml
  - name: a game under way offers no new one
    expect-no-text: [new game, Play again]
    board: ada
  - keys: "#"
  - wait-text: [You won!, Play again]
  - wait-text: [You lost, Play again]
    board: ada
  - expect-sql: { query: "select game, turn from duels", rows: [[1, 20]] }

  - name: turn 1 of game 2 is newer than turn 20 of game 1, and it is the other's to open
    keys: "#"
    board: ada
  - wait-text: [Your turn, Game 2 has begun., Their fleet 6, Your fleet 6]
    board: ada
  - wait-text: [Their turn, Game 2 has begun., Their fleet 6, Your fleet 6]
  - expect-no-text: You won!
  - snapshot-screen: second-game
  - expect-sql:
      query: select game, turn, winner, (select count(*) from duel_shots) from duels
      rows: [[2, 1, null, 0]]
  - name: the fleets are dealt afresh, so the ships of 3 have left D3 and E2
    expect-sql:
      query: select count(*), sum((seat, x, y) in (values (0, 2, 3), (1, 1, 4))) from duel_ships where length = 3
      rows: [[2, 0]]
  - name: A1 was marked in the last game, and is free in this one
    use: flows/fire.yaml
    with: { by: ada, at: jan, aim: "", news: sank a ship at A1 }

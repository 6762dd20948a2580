name: Of two ships of one length, the later placed gives way
tags: [A4, A8]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
    with: { fleet: twins }
  - use: flows/remote/turn.yaml
    with: { round: 1 }
  - use: flows/sit-out.yaml
  - use: flows/begin-round.yaml
    with: { round: 2, money: 15 }
  - name: The Cruiser has moved, and the Submarine has not
    expect-sql:
      query: &twins select x, y from ships where name = 'jan' and ship in (2, 3) order by ship
      rows: [[1, 5], [3, 4]]
  - use: flows/look.yaml
    with: { at: Your fleet }
  - snapshot-screen: the-submarine-waits
  - use: flows/back.yaml

  - name: Halted, the Cruiser is in the way all the same
    use: flows/halt.yaml
    with: { ship: Cruiser }
  - use: flows/move.yaml
    with: { ship: Submarine }
  - use: flows/play-round.yaml
    with: { round: 2, money: 18 }
  - expect-sql: { query: *twins, rows: [[1, 5], [3, 4]] }

  - name: Two steps take the Cruiser to the end of its line
    use: flows/move.yaml
    with: { ship: Cruiser }
  - use: flows/play-round.yaml
    with: { round: 3, money: 22 }
  - expect-sql: { query: *twins, rows: [[3, 5], [3, 4]] }

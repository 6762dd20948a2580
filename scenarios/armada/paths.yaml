name: Ships sail their paths, give way, and carry their damage
tags: [A4, A6, A8, A11]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
    with: { fleet: crossing }

  # The Carrier and the Destroyer both want 5,2, and the smaller stays put.
  # The Cruiser sails into ada's shot.
  - use: flows/remote/turn.yaml
    with: { round: 1, moves: [{ Type: SHOOT, x: 1, y: 5, target: jan }] }
  - use: flows/sit-out.yaml
  - expect-sql:
      query: &patrols select x, y, segments from ships where name = 'jan' and path is not null order by ship
      rows: [[1, 2, "#####"], [1, 5, "x##"], [5, 1, "##"]]

  # The Carrier turns back, which lets the Destroyer through.
  - use: flows/begin-round.yaml
    with: { round: 2, money: 15 }
  - use: flows/remote/turn.yaml
    with: { round: 2 }
  - use: flows/sit-out.yaml
  - expect-sql: { query: *patrols, rows: [[0, 2, "#####"], [1, 6, "x##"], [5, 2, "##"]] }
  - use: flows/begin-round.yaml
    with: { round: 3, money: 20 }
  - use: flows/look.yaml
    with: { at: Your fleet }
  - snapshot-screen: after-two-rounds
  - use: flows/back.yaml

  # The halted Destroyer is in the way, so the Carrier stays too. The Cruiser takes two steps.
  - use: flows/halt.yaml
    with: { ship: Destroyer }
  - use: flows/move.yaml
    with: { ship: Cruiser }
  - use: flows/halt.yaml
    with: { ship: Cruiser }
  - use: flows/dismiss.yaml
    with: { saying: A ship takes one Move or Halt a round. }
  - use: flows/back.yaml
  - use: flows/play-round.yaml
    with: { round: 3, money: 23 }
  - expect-sql: { query: *patrols, rows: [[0, 2, "#####"], [0, 5, "x##"], [5, 2, "##"]] }

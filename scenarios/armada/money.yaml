name: Moves cost JanBucks, and only hits on whole segments earn them
tags: [A5, A6, A7, A9, A14, H4]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
  - wait-text: [Shoot 2 JanBucks, Spy 3 JanBucks, Move 1 JanBuck, Halt 1 JanBuck, Heal 5 JanBucks]

  - use: flows/move.yaml
    with: { ship: Carrier }
  - use: flows/dismiss.yaml
    with: { saying: That ship has no path. }
  - use: flows/back.yaml
  - use: flows/heal.yaml
    with: { ship: Carrier }
  - use: flows/dismiss.yaml
    with: { saying: A ship cannot heal past full health. }
  - use: flows/back.yaml

  - name: The server prices a turn itself, and refuses the whole of it
    http:
      path: /armada/turn
      headers: { Authorization: "Bearer ${token}" }
      json: { user: ada, round: 1, moves: [&spy { Type: SPY, x: 0, y: 0, target: jan }, *spy, *spy, *spy] }
      status: 422
      expect: { message: "That costs 12 JanBucks, and you have 10." }

  # Two of the four shots go to one cell, and both are paid.
  - use: flows/shoot.yaml
    with: [{ at: ada, y: 0, cells: 3 }, { at: ada, y: 0 }]
  - name: Ask for a spy
    keys: "8#"
  - wait-text: [Not enough money, "That costs 3 JanBucks, and you have 2."]
  - snapshot-screen: too-expensive
  - keys: "# 2"
  - use: flows/remote/turn.yaml
    with:
      round: 1
      moves:
        - { Type: SHOOT, x: 1, y: 0, target: jan }
        - { Type: SHOOT, x: 3, y: 0, target: jan }
  - use: flows/send-turn.yaml
  - wait-text: ["You had 4 hits, 0 misses.", You earned 20 JanBucks.]
  - use: flows/begin-round.yaml
    with: { round: 2, money: 27 }

  # Three shots at old damage, seven at water and a Heal; then the first is taken back.
  - use: flows/shoot.yaml
    with: [{ at: ada, y: 0, cells: 3 }, { at: ada, y: 5, cells: 7 }]
  - use: flows/heal.yaml
    with: { ship: Carrier }
  - name: The orders are more than a screen holds
    keys: "22#"
  - wait-text: Shoot ada 0,0
  - expect-no-text: Heal Carrier +1
  - keys: "2"
  - wait-text: Heal Carrier +1
  - snapshot-screen: orders
  - keys: "8# *"
  - wait-text: Round 2 4 JanBucks

  # The Heal comes before ada's shot, so she is paid for that segment again.
  - use: flows/remote/turn.yaml
    with: { round: 2, moves: [{ Type: SHOOT, x: 1, y: 0, target: jan }] }
  - use: flows/send-turn.yaml
  - wait-text: "You had 2 hits, 7 misses."
  - expect-no-text: You earned
  - use: flows/begin-round.yaml
    with: { round: 3, money: 9 }
  - expect-sql: { query: "select name, score from seats", rows: [[jan, 4], [ada, 3]] }

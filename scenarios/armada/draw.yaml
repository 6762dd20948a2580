name: Fleets that sink each other in one round draw
tags: [A12, A13]
boards: [jan]
steps:
  - use: flows/against-remote.yaml

  # Both sink the Carrier.
  - use: flows/remote/turn.yaml
    with:
      round: 1
      moves:
        - { Type: SHOOT, x: 0, y: 0, target: jan }
        - { Type: SHOOT, x: 1, y: 0, target: jan }
        - { Type: SHOOT, x: 2, y: 0, target: jan }
        - { Type: SHOOT, x: 3, y: 0, target: jan }
        - { Type: SHOOT, x: 4, y: 0, target: jan }
  - use: flows/shoot.yaml
    with: { at: ada, y: 0, cells: 5 }
  - use: flows/send-turn.yaml

  # Both sink the rest.
  - use: flows/begin-round.yaml
    with: { round: 2, money: 30 }
  - use: flows/remote/turn.yaml
    with:
      round: 2
      moves:
        - { Type: SHOOT, x: 0, y: 1, target: jan }
        - { Type: SHOOT, x: 1, y: 1, target: jan }
        - { Type: SHOOT, x: 2, y: 1, target: jan }
        - { Type: SHOOT, x: 3, y: 1, target: jan }
        - { Type: SHOOT, x: 0, y: 2, target: jan }
        - { Type: SHOOT, x: 1, y: 2, target: jan }
        - { Type: SHOOT, x: 2, y: 2, target: jan }
        - { Type: SHOOT, x: 0, y: 3, target: jan }
        - { Type: SHOOT, x: 1, y: 3, target: jan }
        - { Type: SHOOT, x: 2, y: 3, target: jan }
        - { Type: SHOOT, x: 0, y: 4, target: jan }
        - { Type: SHOOT, x: 1, y: 4, target: jan }
  - use: flows/sink-the-rest.yaml
    with: { at: ada }
  - use: flows/send-turn.yaml

  - wait-text: [A draw, The last fleets sank each other.]
  - snapshot-screen: draw
  - expect-sql: { query: "select status, wins from seats join users using (name)", rows: [[4, 0], [4, 0]] }

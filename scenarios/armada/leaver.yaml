name: A player who logs out is out, and shots at them are taken back
tags: [A1, A12, A13, A14]
boards: [jan]
steps:
  - use: flows/remote/join.yaml
    with: { player: bob }
  - use: flows/remote/place.yaml
  - use: flows/remote/turn.yaml
    with: { round: 1 }
  - use: flows/against-remote.yaml
  - use: flows/shoot.yaml
    with: [{ at: bob, y: 0 }, { at: ada, y: 0, cells: 2 }]
  - name: Whom to shoot
    keys: "#"
  - snapshot-screen: opponents
  - use: flows/back.yaml
  - wait-text: [Round 1 4 JanBucks, Orders 3 moves]

  - name: ada logs out
    use: flows/remote/log-out.yaml
  - use: flows/dismiss.yaml
    with: { saying: [A player left, Round 1 8 JanBucks] }
  - name: Only bob is left to shoot at
    keys: "#"
  - wait-text: bob's board Aim 0,0
  - snapshot-screen: aiming
  - use: flows/back.yaml
  - use: flows/send-turn.yaml
  - use: flows/begin-round.yaml
    with: { round: 2, money: 18 }
  - expect-sql: { query: "select shooter, target from shoot_record", rows: [[jan, bob]] }

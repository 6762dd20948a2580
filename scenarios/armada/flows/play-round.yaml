# Sends the turn while the remote player sits out. The next round begins with `money`.
params: { round: , money: }
steps:
  - use: remote/turn.yaml
    with: { round: "${round}" }
  - use: send-turn.yaml
  - use: dismiss.yaml
    with: { saying: [Your turn, "You have ${money} JanBucks."] }

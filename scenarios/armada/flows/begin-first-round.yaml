steps:
  - use: begin-round.yaml
    with: { round: 1, money: 10 }
  - use: skip-tutorial.yaml

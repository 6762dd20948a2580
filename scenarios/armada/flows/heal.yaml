params: { ship: }
steps:
  - keys: "8888#"
  - use: choose-ship.yaml
    with: { ship: "${ship}" }

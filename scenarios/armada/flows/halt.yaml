params: { ship: }
steps:
  - keys: "888#"
  - use: choose-ship.yaml
    with: { ship: "${ship}" }

params: { ship: }
steps:
  - keys: "88#"
  - use: choose-ship.yaml
    with: { ship: "${ship}" }

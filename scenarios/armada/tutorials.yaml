name: The tutorials appear on first use, and again on request
tags: [A15]
boards: [jan]
steps:
  - use: flows/remote/join.yaml
  - use: flows/join.yaml
  - keys: "#"
  - repeat:
      for: [heading, picture]
      in: [[Five ships, ships], [Paths, paths], [Right of way, right-of-way]]
      steps: &read
        - wait-text: ${heading}
        - snapshot-screen: ${picture}
        - keys: "#"
  - use: flows/fleets/stacked.yaml
  - use: flows/set-sail.yaml
  - use: flows/begin-round.yaml
    with: { round: 1, money: 10 }
  - repeat:
      for: [heading, picture]
      in: [[Buy your moves, moves], [Hits pay, hits], [Spies, spies]]
      steps: *read
  - wait-text: Send turn

  - name: Not a second time
    power: cycle
  - use: flows/take-turn.yaml
  - use: flows/begin-round.yaml
    with: { round: 1, money: 10 }
  - wait-text: Send turn

  - name: But from the main menu
    keys: "* 88#"
  - snapshot-screen: ships
  - keys: "* 8#"
  - snapshot-screen: moves

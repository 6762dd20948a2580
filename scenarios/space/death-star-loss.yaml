name: The Death Star takes a ship a turn, down to the last X-wing
tags: [S4, S6]
settings: { seed: 84 }
steps:
  - use: flows/start-hunt.yaml
  - name: All eleven ships fire
    use: flows/waste.yaml
    with: { shots: 11 }
  - wait-text: [The Death Star fires, "You lost a ship: Marauder"]
  - snapshot-screen: first-loss
  - keys: "#"
  - wait-text: [Turn 2, 3 X-wings left, 6 ready]

  - name: The four heavy ships rest, and each turn has one light ship fewer
    repeat:
      for: [shots, left]
      in: [[6, 2 X-wings left], [5, 1 X-wing left]]
      steps:
        - use: flows/waste.yaml
          with: { shots: "${shots}" }
        - wait-text: "You lost a ship: X-wing"
        - keys: "#"
        - wait-text: ${left}
  - use: flows/waste.yaml
    with: { shots: 4 }
  - wait-text: [Defeat, The Death Star destroyed your last X-wing.]
  - keys: "#"
  - wait-text: [The computer wins, Turn 4, 0 X-wings left, Its centre was G6 layer 6]
  - snapshot-screen: station
  - use: ../handheld/flows/always-quick.yaml

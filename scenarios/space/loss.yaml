name: The computer destroys a fleet that keeps firing at one corner
tags: [S4, S5]
settings: { seed: 417 }
steps:
  - use: flows/start.yaml
    with: { row: 0, side: Empire }
  - use: flows/waste.yaml
    with: { shots: 25 }
  - wait-text: [You must pass, No ship is ready]
  - snapshot-screen: must-pass
  - keys: "#"
  - wait-text: You passed
  - use: flows/waste.yaml
    with: { shots: 1 }
  - wait-text: [You must pass, 1 ship left]
  - keys: "#"
  - wait-text: [Defeat, The computer destroyed your whole fleet.]
  - keys: "#"
  - wait-text: [The computer wins, 0 ships left]
  - snapshot-screen: lost
  - use: ../handheld/flows/always-quick.yaml

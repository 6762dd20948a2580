name: Every save of the hunt for the Death Star
tags: [H5, saves]
settings: { seed: 7 }
# The station's centre is B4 of layer 7.
steps:
  - use: ../space/flows/open.yaml
  - wait-text: Pick a side
  - use: flows/save.yaml
    with: { row: 3, before: Pick a side, after: Death Star, steps: [press: [next x2, ok], wait-text: Turn 1] }
  - keys: "2 # 11 666 8"
  - wait-text: [X-wing, Aim B4 layer 7]
  - use: flows/save.yaml
    with: { row: 3, before: Paused, after: Pick a side, steps: [keys: "#", wait-text: Victory] }

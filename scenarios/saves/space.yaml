name: Every save of Space
tags: [H5, saves]
settings: { seed: 7 }
steps:
  - use: ../space/flows/open.yaml
  - wait-text: Pick a side
  - use: flows/save.yaml
    with:
      - { row: 3, before: Pick a side, after: 10 of 10 placed, steps: [press: ok x2, wait-text: Fleet ready] }
      - { row: 3, before: 10 of 10 placed, after: Pick a side, steps: [keys: "*", wait-text: 0 of 10] }
      - { row: 3, before: Pick a side, after: 1 of 10 placed, steps: [keys: "#", wait-text: 1 of 10] }
  - keys: "* 0"
  - use: flows/save.yaml
    with: { row: 3, before: 10 of 10 placed, after: 10 ships against 11, steps: [keys: "#", wait-text: Pick a ship] }
  - name: the player's shot and the computer's
    sweep:
      steps:
        - use: ../space/flows/fire.yaml
          with: { ship: Star Destroyer, move: "1 6666 8", at: B5 layer 8, result: X-wing destroyed }
        - wait-text: [Pick a ship, Mon Calamari A7 layer 1]
      recovery:
        - use: ../space/flows/open.yaml
        - wait-text: { regex: "Empire: 10 ships against (11|10)" }
        - press: ok
        - wait-text: Pick a ship

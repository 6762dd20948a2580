name: Every save of Classic
tags: [H5, saves]
settings: { seed: 7 }
steps:
  - use: ../classic/flows/open.yaml
  - wait-text: BATTLESHIP
  - keys: "# 1"
  - use: flows/save.yaml
    with:
      - { row: 2, before: BATTLESHIP, after: 1 of 5 ships, steps: [keys: "86 0", wait-text: "Destroyer, 4 cells"] }
      - { row: 2, before: 1 of 5 ships, after: BATTLESHIP, steps: [keys: "*", wait-text: "Carrier, 5 cells"] }
  - keys: "0   886 1   866 0   88666 1   8444 0"
  - use: flows/save.yaml
    with: { row: 2, before: 5 of 5 ships, after: 5 ships against 5, steps: [keys: "#", wait-text: Your turn] }
  - name: the player's shot and the computer's
    sweep:
      steps: [keys: "9 1", wait-text: "Row 2, column 4: miss"]
      recovery:
        - use: ../classic/flows/open.yaml
        - wait-text: "Difficult: 5 ships against 5"
        - press: ok
        - wait-text: Your turn
        - keys: "9 1"
        - wait-text: { regex: 'Row 9, column 1(: hit| was tried before)' }

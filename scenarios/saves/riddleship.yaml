name: Every save of RiddleShip
tags: [H5, saves]
settings: { seed: 7 }
steps:
  - use: ../riddleship/flows/open.yaml
  - wait-text: Find the five ships
  - use: flows/save.yaml
    with:
      - { row: 4, before: Find the five ships, after: "left: 29", steps: [keys: "#", wait-text: "A1: miss"] }
      - { row: 4, before: "left: 29", after: Find the five ships, steps: [keys: "* 8 #", wait-text: Find the five ships] }
  - name: 29 misses, since columns 6 to 10 of rows A to E are open water
    keys: "66666#6#6#6#6#  8#4#4#4#4#  8#6#6#6#6#  8#4#4#4#4#  8#6#6#6#6#  8#4#4#4#"
  - use: flows/save.yaml
    with: { row: 4, before: "left: 1", after: Find the five ships, steps: [keys: "4#", wait-text: Defeat] }

name: The debug setting shows RiddleShip's hidden fleet
tags: [R1, R4]
settings: { seed: 7, debug: "on" }
steps:
  - use: flows/open.yaml
  - wait-text: Find the five ships
  - name: A deck shows in A2, which no shot has touched
    expect-color: { x: 60, y: 43, color: "#b8c4d0" }
    timeout: 1s
  - snapshot-screen: fleet
  - use: flows/fire.yaml
    with: { move: "6", news: "Last shot A2: hit" }

# Picks the opponent, if there is a choice, and moves the cursor to a cell.
params: { at: , x: , y: }
steps:
  - repeat: { until: { expect-text: "${at}'s board" }, max: 2, steps: [keys: "8"] }
  - repeat: { until: { expect-text: "Aim 0,0" }, max: 1, steps: [keys: "#"] }
  - use: steer.yaml
    with: { right: "${x}", down: "${y}" }
  - wait-text: Aim ${x},${y}

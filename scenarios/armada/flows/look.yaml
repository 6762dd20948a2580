# From the turn's menu, leafs to the board with this caption.
params: { at: }
steps:
  - keys: "222#"
  - wait-text: Your fleet
  - repeat: { until: { expect-text: "${at}" }, max: 3, steps: [keys: "6"] }

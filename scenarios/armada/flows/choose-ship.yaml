params: { ship: }
steps:
  - wait-text: Which ship?
  - repeat: { until: { expect-text: "${ship}" }, max: 4, steps: [keys: "8"] }
  - keys: "#"

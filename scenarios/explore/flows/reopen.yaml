# From the picker's first row, where every power cut leads, back into a game.
params: { row: }
steps:
  - expect-text: Fleets that sail
  - press: { key: "8", times: "${row}" }
  - keys: "#"

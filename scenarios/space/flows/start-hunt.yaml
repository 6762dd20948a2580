# From the picker to the first turn against the Death Star, with buttons alone.
steps:
  - use: open.yaml
  - wait-text: Pick a side
  - press: [next x2, ok]
  - wait-text: [Pick a ship, Death Star, Turn 1, 3 X-wings left]

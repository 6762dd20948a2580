# From power-on, with a name stored, goes to the room.
steps:
  - use: open.yaml
  - wait-text: Take turn
  - keys: "#"

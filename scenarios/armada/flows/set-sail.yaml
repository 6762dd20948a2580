steps:
  - wait-text: Fleet ready
  - keys: "#"

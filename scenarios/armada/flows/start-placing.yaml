# From a new player's main menu to the first ship.
steps:
  - keys: "#"
  - wait-text: Five ships
  - use: skip-tutorial.yaml
  - wait-text: Ship 1 of 5

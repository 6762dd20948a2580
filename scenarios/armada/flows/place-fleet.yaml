# From a new player's main menu, places one of `fleets/`.
params: { fleet: }
steps:
  - use: start-placing.yaml
  - use: fleets/${fleet}.yaml
  - use: set-sail.yaml

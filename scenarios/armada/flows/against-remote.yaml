# The board and a remote ada share room 1. Ends in the first turn's menu.
params: { fleet: stacked, path: [] }
steps:
  - use: join.yaml
  - use: remote/join.yaml
  - use: remote/place.yaml
    with: { path: "${path}" }
  - use: place-fleet.yaml
    with: { fleet: "${fleet}" }
  - use: begin-first-round.yaml

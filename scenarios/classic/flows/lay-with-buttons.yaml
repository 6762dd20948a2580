# Moves to a ship's starting cell, tries the ship there, turns it or not, and lays it.
params: { ship: , right: 0, down: 0, turns: 0 }
steps:
  - wait-text: "${ship},"
  - use: steer.yaml
    with: { right: "${right}", down: "${down}" }
  - press: ok
  - press: { part: next, times: "${turns}" }
  - press: ok

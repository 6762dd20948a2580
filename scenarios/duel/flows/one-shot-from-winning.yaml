# From power-on until jan's cursor is on A7, the last whole cell of ada's fleet, in turn 19.
steps:
  - use: pair.yaml
  - use: nine-hits.yaml

# From the picker to the first turn of a battle, with a fleet placed at random and buttons alone.
params: { row: , side: }
steps:
  - use: open.yaml
  - wait-text: Pick a side
  - press: { part: next, times: "${row}" }
  - press: [ok, ok]
  - wait-text: ["${side}", Fleet ready]
  - press: ok
  - wait-text: [Pick a ship, "${side} (you)"]

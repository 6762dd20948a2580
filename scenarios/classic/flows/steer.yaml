# Moves a cursor with NEXT: a press goes right and a hold goes down, round the edges.
params: { right: 0, down: 0 }
steps:
  - press: { part: next, times: "${right}" }
  - press: { part: next, hold: 600ms, times: "${down}" }

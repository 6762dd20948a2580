# Waits for the turn, moves the cursor so many cells right and down, and fires.
params: { right: , down: }
steps:
  - wait-text: Your turn
  - press: { part: next, times: "${right}" }
  - press: { part: next, hold: 600ms, times: "${down}" }
  - press: ok

# From the turn's menu and back, shoots at the first `cells` cells of a row.
params: { y: , cells: }
steps:
  - press: ok
  - press: { part: next, hold: 600ms, times: "${y}" }
  - wait-text: Aim 0,${y}
  - repeat: { times: "${cells}", steps: [press: [ok, next]] }
  - press: ok 600ms

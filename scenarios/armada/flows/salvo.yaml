# From the turn's menu, shoots `shots` times at one cell. Ends on the opponent's board.
params: { at: , x: , y: , shots: }
steps:
  - keys: "#"
  - use: aim.yaml
    with: { at: "${at}", x: "${x}", y: "${y}" }
  - press: { key: "#", times: "${shots}" }

# From the turn's menu and back, shoots at a row of `cells` cells that starts at x, y.
params: { at: , x: 0, y: , cells: 1 }
steps:
  - keys: "#"
  - use: aim.yaml
    with: { at: "${at}", x: "${x}", y: "${y}" }
  - repeat: { times: "${cells}", steps: [keys: "#6"] }
  - keys: "*"

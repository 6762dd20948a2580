# One turn lays the ship downward. Its path reaches `right` and `down` from where it starts.
params: { x: , y: , turns: 0, right: 0, down: 0 }
steps:
  - repeat: { until: { expect-text: "At 0,0" }, max: 4, steps: [keys: "2"] }
  - press: { key: "5", times: "${turns}" }
  - use: steer.yaml
    with: { right: "${x}", down: "${y}" }
  - wait-text: At ${x},${y}
  - keys: "#"
  - use: steer.yaml
    with: { right: "${right}", down: "${down}" }
  - keys: "#"
  - repeat: { until: { expect-no-text: near corner }, max: 1, steps: [keys: "#"] }

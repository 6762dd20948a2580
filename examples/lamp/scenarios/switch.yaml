name: Each press switches the lamp
steps:
  - wait-text: The lamp is off
  - expect-led: { led: off }

  - press: button
  - wait-text: The lamp is on
  - expect-led: { led: on }
  - expect-color: { x: 0, y: 0, width: 240, height: 100, color: "#ffd700" }
  - snapshot-screen: "on"

  - press: button x3
  - wait-text: The lamp is off
  - expect-led: { led: off }

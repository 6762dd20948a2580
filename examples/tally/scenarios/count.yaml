name: Each press counts once, beeps and toggles the LED
steps:
  - wait-text: "Count: 0"
  - expect-led: { led: off }

  - press: button
  - wait-tone: 880
  - wait-text: "Count: 1"
  - expect-led: { led: on }

  # Every press bounces, and a held button is still one press.
  - press: [button x10, button 1s]
  - wait-serial: "Count: 12\n"
  - expect-led: { led: off }
  - expect-text: "Count: 12"
  - snapshot-screen: twelve

  - power: cycle
  - wait-text: "Count: 0"

name: Each press counts once and switches the LED
steps:
  - wait-serial: Hello from the ESP32-C3
  - expect-led: { led: off }

  - press: button
  - expect-led: { led: on }

  - press: button x3
  - expect-led: { led: off }
  - wait-serial: "Presses: 4\n"

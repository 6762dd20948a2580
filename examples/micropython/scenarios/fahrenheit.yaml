name: A setting in a file chooses the unit
boards:
  thermometer: { files: fahrenheit }
steps:
  - name: 21.5 * 1.8 + 32
    wait-text: Now 70.7 F

# From power-on, opens Armada: the picker's first row.
steps:
  - wait-text: Wi-Fi ready
  - keys: "#"

# From the picker's first row into Duel.
steps:
  - wait-text: Wi-Fi ready
  - keys: "8 #"

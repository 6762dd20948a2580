# From power-on to the settings, whose rows are Mute, Network, Password, Server, Seed and Debug.
params: { row: 0 }
steps:
  - wait-text: Battleship
  - keys: "2 #"
  - wait-text: Silences the music
  - press: { key: "8", times: "${row}" }

name: The picker comes before Wi-Fi, and the buttons and the keypad move through it
tags: [H2, H4, H7]
requires: [sim]
steps:
  - wait-text: [Battleship, Joining Wi-Fi]
  - wait-text: Wi-Fi ready
  - wait-serial: "wifi: on Wokwi-GUEST as 10.13.37."
  - expect-text: [Armada, Duel, Classic, Space, RiddleShip, Settings]
  - snapshot-screen: picker

  - name: a long press goes up, and round to the last row
    press: next 600ms
  - wait-text: Sound, Wi-Fi, the server and the seed.
  - press: next
  - snapshot-screen: picker

  - keys: "88888 #"
  - wait-text: [Mute, Wokwi-GUEST]
  - snapshot-screen: settings
  - press: ok 600ms
  - wait-text: Battleship
  - keys: "22222"
  - snapshot-screen: picker
  - use: flows/memory-to-spare.yaml

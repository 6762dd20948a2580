name: The buzzer plays music and effects until it is muted
tags: [H1, H5, H8]
steps:
  - wait-text: Battleship
  - name: Classic's title has the jig, which opens D A G A D
    keys: "88 #"
  - wait-tone: [294, 440, 392, 440, 587]
  - keys: "*"
  - wait-text: RiddleShip
  - wait-tone: silence

  - keys: "888 # #"
  - wait-text: Mute on
  - power: cycle
  - wait-text: Battleship
  - keys: "88 #"
  - expect-silence: 3s

  - keys: "* 888 # #"
  - wait-text: Mute off
  - name: a setting that is taken beeps
    wait-tone: [880]
  - wait-tone: silence

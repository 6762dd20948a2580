# From the pop-up at the game's end.
steps:
  - keys: "6#"
  - wait-text: All time

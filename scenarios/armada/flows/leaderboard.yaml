# From the pop-up at the game's end.
steps:
  - keys: "* * 8#"
  - wait-text: All time

name: Only what has changed is sent to the panel
tags: [H4]
requires: [sim]
# At 40 MHz a row of pixels takes 96 us, so a redraw from the top would need more than 24 ms to get
# through the game's description, which ends below row 260.
steps:
  - wait-text: Wi-Fi ready
  - hold: { key: "8" }
  - delay: 24ms
  - expect-text: Agree on a magic word with a friend, then trade shots.

# From power-on, joins under the board's name. Ends in the main menu.
params: { room: 1 }
steps:
  - use: open.yaml
  - wait-text: What is your name?
  - use: names/${board}.yaml
  - wait-text: ${board}, you are in room ${room}.
  - keys: "#"

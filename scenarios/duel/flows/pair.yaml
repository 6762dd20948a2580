# From power-on to the first game at "ace", which jan opens. Both cursors are on A1.
steps:
  - use: enter-ace.yaml
    board: jan
  - wait-text: No other player has joined yet.
    board: jan
  - use: enter-ace.yaml
    board: ada
  - wait-text: Their turn
    board: ada
  - wait-text: Your turn
    board: jan

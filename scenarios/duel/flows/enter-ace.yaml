# From power-on, enters the magic word "ace". For that word the server deals these fleets:
#
#     first to join        second to join
#     1 2 3 4 5 6 7 8      1 2 3 4 5 6 7 8
#   A . . . . . . . .    A . . . . . . # .
#   B . . . . . . . .    B . . . . # . # .
#   C . . . . . . . .    C . . . . . . . .
#   D . . # . # . . #    D . . . . . # . .
#   E . . # . . . . #    E . # . . . . . .
#   F . . # . # # . .    F . # . . . . . .
#   G . . . . . . . .    G . # . # . . # .
#   H . # . # . . . .    H . . . # . . . .
steps:
  - use: open.yaml
  - wait-text: Enter the magic word
  - keys: "# 66# 66# 0"

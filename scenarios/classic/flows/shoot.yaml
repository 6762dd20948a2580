# The player's shot with the keypad, once it is their turn.
params: { row: , column: , result: }
steps:
  - wait-text: Your turn
  - keys: ${row} ${column}
  - wait-text: [Computer's grid, "${result}"]

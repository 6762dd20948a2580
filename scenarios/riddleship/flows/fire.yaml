# Moves the cursor with the keypad and fires.
params: { move: "", news: }
steps:
  - keys: "${move} #"
  - wait-text: ${news}

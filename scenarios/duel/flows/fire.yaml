# Moves the cursor by the keys in `aim` and fires. Both players read what came of it.
params: { by: , at: , aim: , news: }
steps:
  - keys: "${aim} #"
    board: ${by}
  - wait-text: [Their turn, "You ${news}."]
    board: ${by}
  - wait-text: [Your turn, "They ${news}."]
    board: ${at}

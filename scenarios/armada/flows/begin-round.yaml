# Waits for the round's pop-up, and closes it.
params: { round: , money: }
steps:
  - wait-text: [Your turn, "Round ${round} is open.", "You have ${money} JanBucks."]
  - keys: "#"

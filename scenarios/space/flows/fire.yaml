# Takes the ship on offer, or one that `pick` leads to, moves the cursor with the keypad and fires.
params: { pick: "", ship: , move: "", at: , result: }
steps:
  - wait-text: Pick a ship
  - keys: "${pick} # ${move}"
  - wait-text: [Pick a cell, "${ship}", "Aim ${at}"]
  - keys: "#"
  - wait-text: ${ship} ${at} ${result}

# Fires the ship on offer at the cell under the cursor, a number of times.
params: { shots: }
steps:
  - repeat:
      times: ${shots}
      steps:
        - wait-text: Pick a ship
        - keys: "##"

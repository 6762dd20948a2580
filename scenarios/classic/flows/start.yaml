# From the picker to the first turn. The player's fleet, by row and column:
#   Carrier 1,1 to 1,5   Destroyer 3,2 to 6,2   Aegis Cruiser 4,4 to 4,7
#   Submarine 6,7 to 8,7   Patrol Boat 7,4 to 7,5
params: { key: , level: }
steps:
  - use: open.yaml
  - wait-text: BATTLESHIP
  - keys: "# ${key}"
  - wait-text: [Lay your fleet, "${level}"]
  - keys: "86 0   886 1   866 0   88666 1   8444 0"
  - wait-text: Fleet ready
  - keys: "#"
  - wait-text: Your turn

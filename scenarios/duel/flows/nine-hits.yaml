# From the first turn until jan's cursor is on A7, the last whole cell of ada's fleet, in turn 19.
steps:
  - use: turns.yaml
    with:
      shots:
        - [jan, ada, "8888 6", hit a ship at E2]
        - [ada, jan, "", missed at A1]
        - [jan, ada, "8", hit a ship at F2]
        - [ada, jan, "6", missed at A2]
        - [jan, ada, "8", sank a ship at G2]
        - [ada, jan, "6", missed at A3]
        - [jan, ada, "66", hit a ship at G4]
        - [ada, jan, "6", missed at A4]
        - [jan, ada, "8", sank a ship at H4]
        - [ada, jan, "6", missed at A5]
        - [jan, ada, "2 666", sank a ship at G7]
        - [ada, jan, "6", missed at A6]
        - [jan, ada, "222 4", sank a ship at D6]
        - [ada, jan, "6", missed at A7]
        - [jan, ada, "22 4", sank a ship at B5]
        - [ada, jan, "6", missed at A8]
        - [jan, ada, "66", hit a ship at B7]
        - [ada, jan, "8", missed at B8]
  - keys: "2"
    board: jan

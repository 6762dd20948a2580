# From RiddleShip's grid to the computer's third shot in Classic, with a pause before each move.
params: { pause: }
steps:
  - keys: "* 2 # 22 #"
  - wait-text: "Press # to start"
  - delay: ${pause}
  - keys: "# 0 5 #"
  - repeat:
      for: cell
      in: ["00", "44", "99"]
      steps:
        - wait-text: Which row?
        - delay: ${pause}
        - keys: ${cell}
        - wait-text: The computer fires
  - wait-text: { regex: 'Row \d, column \d: (hit|miss)' }

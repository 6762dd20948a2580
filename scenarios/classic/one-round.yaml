name: A round of Classic, with its lights, its shell and its two-second pauses
tags: [C4, C5]
requires: [sim]
settings: { seed: 7 }
steps:
  - use: flows/start.yaml
    with: { key: 0, level: Easy }
  - keys: "5"
  - wait-text: Row 5. Which column?
  - expect-led: { led3: off, led2: on, led1: off, led0: on }
  - snapshot-screen: row-typed
  - keys: "8"
  - wait-text: Firing at row 5, column 8
  - expect-led: { led3: on, led2: off, led1: off, led0: off }
  - name: The shell passes over the sea on its way from the left
    expect-color: { x: 108, y: 157, color: white }
    timeout: 400ms
  - wait-text: "Row 5, column 8: miss"

  - delay: 1850ms
  - expect-text: Computer's grid
  - wait-text: [Your grid, The computer fires]
    timeout: 300ms
  - delay: 1850ms
  - expect-text: [Your grid, "Row 2, column 4: miss"]
  - wait-text: [Computer's grid, Your turn]
    timeout: 300ms

  - name: A cell that was tried before does not cost the turn
    keys: "58"
  - wait-text: Row 5, column 8 was tried before
  - keys: "91"
  - wait-text: "Row 9, column 1: hit"

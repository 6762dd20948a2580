# Twelve shots: all of a stacked fleet but its Carrier.
params: { at: }
steps:
  - use: shoot.yaml
    with:
      - { at: "${at}", y: 1, cells: 4 }
      - { at: "${at}", y: 2, cells: 3 }
      - { at: "${at}", y: 3, cells: 3 }
      - { at: "${at}", y: 4, cells: 2 }

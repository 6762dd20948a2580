# Looks at cells, each a list of: what it is, the x and y of one of its pixels, and the colour.
# A cell is 14 pixels wide. A1 starts at 19,39 on the target board and at 19,158 on the own.
params: { cells: }
steps:
  - repeat:
      for: [what, x, y, colour]
      in: ${cells}
      steps:
        - name: ${what}
          expect-color: { x: "${x}", y: "${y}", color: "${colour}" }
          timeout: 200ms

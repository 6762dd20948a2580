# The selectors' white tabs, by their rows on the screen. Layer 1's tab is at 41 in the top
# selector and at 176 in the bottom one, and each further layer's is 13 lower.
params: { top: , bottom: }
steps:
  - expect-color: { x: 136, y: "${top}", color: white }
    timeout: 1s
  - expect-color: { x: 136, y: "${bottom}", color: white }
    timeout: 1s

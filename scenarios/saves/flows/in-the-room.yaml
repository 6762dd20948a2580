# Takes steps that save in Armada. After a power cut in them, "Take turn" leads to the room as it
# was `before` them or `after` them.
params: { steps: , before: , after: }
steps:
  - sweep:
      steps: ${steps}
      recovery:
        - use: ../../armada/flows/take-turn.yaml
        - wait-text: { regex: '${before}|${after}' }

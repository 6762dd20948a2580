# Takes steps that save. After a power cut in them, the settings are still there, and the game in
# the picker's `row` opens as it was `before` them or `after` them.
params: { row: , steps: , before: , after: }
steps:
  - sweep:
      steps: ${steps}
      recovery:
        - use: ../../handheld/flows/open-settings.yaml
        - expect-text: Seed 7
        - keys: "* 8"
        - wait-text: Wi-Fi ready
        - press: { key: "8", times: "${row}" }
        - keys: "#"
        - wait-text: { regex: '${before}|${after}' }

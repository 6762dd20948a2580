name: Without a seed, the same keys after each power-on meet another fleet
tags: [H7]
steps:
  - use: flows/open-riddleship.yaml
  - keys: "#"
  - name: a ship lies on E5 in about one fleet of five
    repeat:
      until: { expect-text: "E5: hit" }
      max: 80
      steps: [use: flows/fire-after-power-on.yaml]
  - repeat:
      until: { expect-text: "E5: miss" }
      max: 20
      steps: [use: flows/fire-after-power-on.yaml]

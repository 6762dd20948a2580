name: The watchdog lets an idle handheld sleep, and a key wakes it
tags: [H1]
steps:
  - wait-text: Wi-Fi ready
  - keys: "2"
  - delay: 2min
  - use: flows/answered.yaml
    with: { key: "#", by: [Silences the music] }

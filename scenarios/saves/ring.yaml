name: The save that erases the oldest sector
tags: [H5, saves]
settings:
  password: "123456789012345678901234567890123456789012345678901234567890123"
  server: a-server-with-quite-a-long-name.on-a-network.example.test:8080
steps:
  - use: ../handheld/flows/open-settings.yaml
  - name: a record takes 200 bytes, so the settings and these fill the six sectors
    press: { key: "#", times: 119 }
  - sweep:
      steps: [write-serial: "seed=1\r", wait-serial: seed is set]
      recovery:
        - use: ../handheld/flows/open-settings.yaml
        - expect-text: [Mute on, a-server-with, { regex: 'Seed (1|none)$' }]

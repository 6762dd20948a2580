name: No press is lost while saves go round the flash, and the last one is kept
tags: [H3, H5]
# Long values make long records: 201 of them take more than the ring's 24 KB.
settings:
  password: "123456789012345678901234567890123456789012345678901234567890123"
  server: a-server-with-quite-a-long-name.on-a-network.example.test:8080
steps:
  - use: flows/open-settings.yaml
  - name: each press is a save, so one lost or doubled would leave the switch the wrong way
    repeat:
      times: 10
      steps:
        - press: { key: "#", times: 20 }
        - expect-text: Mute off
  - keys: "#"
  - power: cycle
  - use: flows/open-settings.yaml
  - expect-text: [Mute on, a-server-with]

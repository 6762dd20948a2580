name: Settings sent over the serial link are taken whole or not at all, and kept
tags: [H5, H7]
settings: { seed: 1234567, server: "192.168.1.20:80", password: not-on-screen, mute: on }
steps:
  - power: cycle
  - use: flows/open-settings.yaml
  - expect-text: [Mute on, "192.168.1.20:80", Seed 1234567, "Password ********"]
  - expect-no-text: not-on-screen

  - name: seed = 99 with mute = maybe, in a frame as docs/probe.md describes it
    write-serial: "\e_SAQUCc2VlZAA5OQBtdXRlAG1heWJlADYIoCQ\e\\"
  - delay: 200ms
  - expect-text: Seed 1234567

  - name: seed = 99 alone, after some noise
    write-serial: "hello\n\e_SAQ\e_SAQUDc2VlZAA5OQBdcEmf\e\\"
  - wait-serial: type a setting
  - wait-text: Seed 99

  - name: a person types them, a line each
    write-serial: "seed=12\rserver=example.test:81\r\nmute=loud\r"
  - wait-serial: seed is set
  - wait-serial: server is set
  - wait-serial: "not set: mute: This setting is on or off."
  - write-serial: "colour=red\r"
  - wait-serial: "not set: colour: The settings are ssid, password, server, seed, mute and debug."
  - name: the network was open all along
    write-serial: "password=\r"
  - wait-serial: "wifi: on Wokwi-GUEST as"
  - power: cycle
  - use: flows/open-settings.yaml
  - expect-text: [Mute on, "example.test:81", Seed 12, Password none]

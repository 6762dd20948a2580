# The phone pairs with the passkey that the device prints.
steps:
  - ble-connect: Acme setup
  - ble-start-pairing: enter
  - wait-serial: { regex: 'passkey (\d{6})', save: passkey }
  - ble-pair: ${passkey}

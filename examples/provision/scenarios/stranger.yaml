name: A phone without the passkey cannot change the network
steps:
  - ble-connect: Acme setup
  - ble-write: &attempt
      characteristic: 5e7a0002-8c1f-4b6e-9d2a-3f41c07be915
      text: Evil
      error: Insufficient Authentication
  - ble-pair: { passkey: 000000, fails: true }
  - ble-disconnect:
  - ble-connect: Acme setup
  - name: Just Works encrypts the link, but proves nothing
    ble-pair:
  - ble-write: *attempt

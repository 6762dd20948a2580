name: Half a password starts no join, and the phone comes back with its bond
steps:
  - use: flows/pair.yaml
  - ble-write: { characteristic: 5e7a0002-8c1f-4b6e-9d2a-3f41c07be915, text: Home }
  - ble-write:
      characteristic: &secret 5e7a0003-8c1f-4b6e-9d2a-3f41c07be915
      password: correct horse
      leave-after: 7
  - wait-serial: disconnected
  - expect-no-serial: joining
  - bluetooth: { loss: 20% }
  - ble-connect: Acme setup
  - ble-write: { characteristic: *secret, password: correct horse }
  - wait-serial: joined

name: A wrong password is reported, and the right one may follow
steps:
  - use: flows/pair.yaml
  - ble-subscribe: &status 5e7a0004-8c1f-4b6e-9d2a-3f41c07be915
  - ble-write: { characteristic: 5e7a0002-8c1f-4b6e-9d2a-3f41c07be915, text: Home }
  - ble-write: { characteristic: &secret 5e7a0003-8c1f-4b6e-9d2a-3f41c07be915, password: battery staple }
  - wait-ble: { characteristic: *status, text: failed }
    timeout: 30s
  - ble-write: { characteristic: *secret, password: correct horse }
  - wait-ble: { characteristic: *status, regex: ^joined }

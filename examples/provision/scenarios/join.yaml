name: A phone gives the device its Wi-Fi password, and it joins
steps:
  - wait-ble-advertisement: { name: Acme setup, service: 5e7a0001-8c1f-4b6e-9d2a-3f41c07be915 }
  - use: flows/pair.yaml
  - ble-read: { characteristic: &status 5e7a0004-8c1f-4b6e-9d2a-3f41c07be915, text: waiting }
  - ble-subscribe: *status
  - ble-write: { characteristic: 5e7a0002-8c1f-4b6e-9d2a-3f41c07be915, text: Home }
  - ble-write: { characteristic: 5e7a0003-8c1f-4b6e-9d2a-3f41c07be915, password: correct horse }
  - wait-ble: { characteristic: *status, regex: 'joined ([\d.]+)', save: address }
  - wait-serial: joined ${address}
  - ble-disconnect:
  - wait-serial: advertising

steps:
  - run: release
  - http: { to: api, path: /sensors/000110/update, json: { value: 1.1.0 } }
  - wait-mqtt: { topic: sensors/000110/status, json: { state: updating, version: 1.0.0 } }

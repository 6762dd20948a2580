name: An update over the air is installed and kept
steps:
  - use: flows/start.yaml
  - name: a version that does not exist changes nothing
    http: { to: api, path: /sensors/000110/update, json: { value: 9.9.9 } }
  - wait-mqtt: { topic: sensors/000110/event, payload: "update failed: status 404" }
  - use: flows/install.yaml
  - wait-mqtt: { topic: sensors/000110/status, json: { state: online, version: 1.1.0 } }
    timeout: 1min
  - wait-serial: keeping this version
  - power: cycle
  - wait-mqtt: { topic: sensors/000110/status, json: { state: online, version: 1.1.0 } }
  - expect-sql: { query: select version from sensors, rows: [[1.1.0]] }
  - expect-no-serial: rolling back

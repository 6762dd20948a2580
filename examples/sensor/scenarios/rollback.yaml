name: An update that cannot read the thermometer rolls back
steps:
  - use: flows/start.yaml
  - use: flows/install.yaml
  - i2c: { part: bmp, fault: silent }
  - wait-mqtt: { topic: sensors/000110/status, json: { state: online, version: 1.1.0 } }
    timeout: 1min
  - wait-mqtt: { topic: sensors/000110/event, regex: ^cannot read the thermometer }
  - name: the trial lasts 30 s
    wait-serial: rolling back
    timeout: 31s
  - i2c: restore
  - use: flows/start.yaml
  - expect-sql: { query: "select state, version from sensors", rows: [[online, 1.0.0]] }
  - name: the old version stays
    power: cycle
  - use: flows/start.yaml

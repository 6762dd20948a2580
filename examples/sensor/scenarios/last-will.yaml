name: After a power cut the broker publishes the last will
steps:
  - use: flows/start.yaml
  - power: cut
  - name: a broker waits for one and a half times the keep-alive of 10 s
    expect-no-mqtt: { topic: sensors/+/status }
    timeout: 14s
  - wait-mqtt: { topic: sensors/000110/status, json: { state: offline } }
    timeout: 30s
  - expect-sql: { query: "select id, state, version from sensors", rows: [["000110", offline, 1.0.0]] }
  - power: restore
  - use: flows/start.yaml
  - expect-sql: { query: select state from sensors, rows: [[online]] }

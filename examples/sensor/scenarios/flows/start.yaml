# The sensor's id is the end of its MAC address.
steps:
  - wait-mqtt: { topic: sensors/000110/status, json: { state: online, version: 1.0.0 } }
  - wait-mqtt: { topic: sensors/000110/telemetry, json: { number: 1, celsius: 21.5 } }

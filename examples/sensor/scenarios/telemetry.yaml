name: A reading a minute reaches the database
steps:
  - use: flows/start.yaml
  - repeat:
      for: [number, celsius]
      in: [[2, 22], [3, -4.5], [4, 60.1]]
      steps:
        - set-control: { part-id: bmp, control: temperature, value: "${celsius}" }
        - expect-no-mqtt: { topic: sensors/+/telemetry }
          timeout: 59s
        - wait-mqtt: { topic: sensors/000110/telemetry, json: { number: "${number}", celsius: "${celsius}" } }
          timeout: 2s
  - expect-sql:
      query: select number, celsius from readings where sensor = '000110' order by number
      rows: [[1, 21.5], [2, 22], [3, -4.5], [4, 60.1]]

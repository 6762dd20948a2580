name: A command changes the interval, and a wrong one changes nothing
steps:
  - use: flows/start.yaml
  - http: { to: api, path: /sensors/000110/interval, json: { value: 10 }, status: 202 }
  - wait-mqtt: { topic: sensors/000110/event, payload: interval is 10 s }
  - mqtt-publish: { topic: sensors/000110/command/interval, payload: "0" }
  - wait-mqtt: { topic: sensors/000110/event, payload: refused the command interval }
  - name: after 65 s there are the first reading and six more
    delay: 65s
  - expect-sql: { query: "select count(*), max(number) from readings", rows: [[7, 7]] }

name: The highest temperature outlasts a power cut
steps:
  - wait-serial: now 21.5 C, max 21.5 C
  - set-control: { part-id: bmp, control: temperature, value: 30.5 }
  - wait-serial: now 30.5 C, max 30.5 C
  - expect-file: { path: record.json, json: { celsius: 30.5 } }
  - set-control: { part-id: bmp, control: temperature, value: 18 }
  - power: cycle
  - wait-serial: now 18.0 C, max 30.5 C
  - expect-nvs: { key: thermometer/starts, value: 2 }

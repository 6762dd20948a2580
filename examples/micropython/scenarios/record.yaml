name: The highest temperature outlasts a power cut
steps:
  - wait-text: Now 21.5 C
  - set-control: { part-id: bmp, control: temperature, value: 30.5 }
  - wait-text: Max 30.5 C
  - expect-file: { path: record.json, json: { celsius: 30.5 } }
  - set-control: { part-id: bmp, control: temperature, value: 18 }
  - power: cycle
  - wait-text: Now 18.0 C
  - expect-text: Max 30.5 C
  - expect-nvs: { key: thermometer/starts, value: 2 }

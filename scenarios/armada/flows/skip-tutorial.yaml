steps:
  - wait-text: 1 of 3
  - keys: "*"

steps:
  - keys: "*"

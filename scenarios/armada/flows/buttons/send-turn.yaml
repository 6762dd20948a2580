steps:
  - press: [next 600ms, ok]
  - use: ../sent.yaml

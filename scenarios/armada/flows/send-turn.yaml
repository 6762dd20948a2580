steps:
  - keys: "2#"
  - use: sent.yaml

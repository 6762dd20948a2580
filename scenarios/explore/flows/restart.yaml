params: { row: }
steps:
  - power: cycle
  - delay: 500ms
  - use: reopen.yaml
    with: { row: "${row}" }

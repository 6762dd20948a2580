params: { at: , x: , y: }
steps:
  - keys: "8#"
  - use: aim.yaml
    with: { at: "${at}", x: "${x}", y: "${y}" }
  - keys: "# *"

# Sends a turn with no moves.
steps:
  - keys: "2#"
  - use: dismiss.yaml
    with: { saying: Send an empty turn }
  - use: sent.yaml

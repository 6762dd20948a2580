# Waits for a pop-up, and takes its first option.
params: { saying: }
steps:
  - wait-text: ${saying}
  - keys: "#"

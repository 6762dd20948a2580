# Where the device offers them: at anchor, at the start of rows 0 to 4.
steps:
  - keys: "## ## ## ## ##"

steps:
  - keys: "6# 8# 2# 0"

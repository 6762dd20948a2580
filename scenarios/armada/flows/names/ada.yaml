steps:
  - keys: "# 666# 444# 0"

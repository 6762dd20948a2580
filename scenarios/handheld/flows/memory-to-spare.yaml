# Since power-on, at least 32 KB of the heap and 32 KB of the stack have never been used.
steps:
  - write-serial: "?"
  - wait-serial:
      regex: 'memory: (3[2-9]|[4-9]\d|\d{3}) KB of heap and (3[2-9]|[4-9]\d|\d{3}) KB of stack never used'
    timeout: 1s

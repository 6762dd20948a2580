# Since power-on, by the firmware's own clock, no key and nothing else took 100 ms to reach the panel.
steps:
  - write-serial: "?"
  - wait-serial: { regex: 'screen: at most \d\d? ms after a key and \d\d? ms after anything else' }
    timeout: 1s

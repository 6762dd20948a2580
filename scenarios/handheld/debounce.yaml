name: A bouncing contact gives one press, and so does a held key
tags: [H3]
requires: [sim]
steps:
  # The password's screen counts the letters that are added.
  - use: flows/open-settings.yaml
    with: { row: 2 }
  - keys: "#"
  - wait-text: 0/63

  - name: every press bounces, and none is lost or doubled
    press: { key: "#", times: 10 }
  - press: ok x10
  - wait-text: 20/63

  - name: a held key does not repeat
    press: { key: "#", hold: 3s }
  - delay: 100ms
  - expect-text: 21/63

  - name: a held button is one long press, and no short one
    press: ok 3s
  - delay: 100ms
  - expect-text: 20/63

  - name: a worn contact chatters as it closes and as it opens, slowly enough for scans to see it
    repeat:
      for: [closed, open]
      in: [[5ms, 5ms], [5ms, 5ms], [80ms, 5ms], [5ms, 5ms], [5ms, 100ms]]
      steps:
        - hold: { key: "#" }
        - delay: ${closed}
        - release: { key: "#" }
        - delay: ${open}
  - expect-text: 21/63

  - name: a finger rolls from 6 onto '#', which shares its column
    hold: { key: "6" }
  - delay: 50ms
  - hold: { key: "#" }
  - delay: 50ms
  - release: { key: "6" }
  - delay: 50ms
  - release: { key: "#" }
  - delay: 100ms
  - expect-text: [22/63, aaaaaaaaaaaaaaaaaaaaab]

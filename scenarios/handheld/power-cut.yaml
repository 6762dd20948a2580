name: A power cut during a save leaves the game before the shot or after it
tags: [H5]
requires: [sim]
# With this seed row B is all water, so the shot at column N leaves 30 - N misses.
settings: { seed: 42, mute: on }
steps:
  - use: flows/open-riddleship.yaml
  - keys: "8 #"
  - wait-text: ["Last shot B1: miss", "Misses left: 29"]

  - repeat:
      for: [cut, before, after, misses]
      in:
        - [100us, 1, 2, 28]
        - [300us, 2, 3, 27]
        - [500us, 3, 4, 26]
        - [700us, 4, 5, 25]
        - [1ms, 5, 6, 24]
        - [2ms, 6, 7, 23]
        - [5ms, 7, 8, 22]
      steps:
        - keys: "6"
        - hold: { key: "#" }
        - delay: ${cut}
        - power: cut
        - release: { key: "#" }
        - power: restore
        - use: flows/resume-riddleship.yaml
        - expect-text: { regex: 'Last shot B(${before}|${after}): miss' }
        - name: fire at that cell again, which costs nothing if the first shot counted
          press: { key: "4", times: "${after}" }
        - press: { key: "6", times: "${before}" }
        - keys: "#"
        - expect-text: "Misses left: ${misses}"

  - name: what has been on the screen is never lost
    keys: "6"
  - hold: { key: "#" }
  - wait-text: "Misses left: 21"
  - power: cut
  - release: { key: "#" }
  - power: restore
  - use: flows/resume-riddleship.yaml
  - expect-text: ["Last shot B9: miss", "Misses left: 21"]

  - name: nor are the settings, which every save holds too
    power: cycle
  - use: flows/open-settings.yaml
  - expect-text: [Mute on, Seed 42]

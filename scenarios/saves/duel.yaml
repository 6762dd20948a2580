name: Every save of Duel
tags: [H5, saves]
settings: { seed: 7 }
steps:
  - use: ../duel/flows/open.yaml
  - name: a seat is never lost with its ticket
    sweep:
      steps: [keys: "# 0", wait-text: No other player has joined yet.]
      recovery:
        - use: ../duel/flows/open.yaml
        - repeat:
            until: { wait-text: No other player has joined yet., timeout: 1s }
            max: 1
            steps: [keys: "# 0"]
        - expect-sql: { query: "select word, seat from duelists", rows: [[a, 0]] }
  - use: flows/save.yaml
    with: { row: 1, before: No other player, after: Enter the magic word, steps: [use: ../duel/flows/quit.yaml] }
  - http: { path: /duel/join, json: { word: a } }
  - http: { path: /duel/join, json: { word: a } }
  - use: flows/save.yaml
    with: { row: 1, before: Enter the magic word, after: Word taken, steps: [keys: "# 0", wait-text: Word taken] }

name: Ten idle minutes pass a turn, and three passes resign
tags: [A13, A16]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
  - use: flows/remote/turn.yaml
    with: { round: 1 }

  - power: cut
  - delay: 9min
  - power: restore
  - use: flows/take-turn.yaml
  - wait-text: Round 1 is open.
  - wait-text: [Round 2 is open., "Time ran out: pass 1 of 3."]
    timeout: 70s
  - snapshot-screen: passed

  - power: cut
  - repeat:
      for: round
      in: [2, 3]
      steps:
        - use: flows/remote/turn.yaml
          with: { round: "${round}" }
        - delay: 10min
  - power: restore
  - use: flows/take-turn.yaml
  - wait-text: [You lost, "You passed 3 times in a row, and so resigned."]
  - expect-sql: { query: "select name, status, passes from seats", rows: [[jan, 2, 3], [ada, 3, 0]] }

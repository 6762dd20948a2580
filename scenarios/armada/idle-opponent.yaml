name: An opponent who never places a fleet holds the room up for ten minutes only
tags: [A7, A16]
requires: [sim]
boards: [jan]
steps:
  - use: flows/join.yaml
  - use: flows/remote/join.yaml
  - use: flows/place-fleet.yaml
    with: { fleet: stacked }
  - use: flows/begin-first-round.yaml
  - use: flows/sit-out.yaml
  - use: flows/dismiss.yaml
    with: { saying: Waiting for ada. }
  - name: Leaf to ada's board
    keys: "6"
  - wait-text: ada's board Thinking

  - delay: 590s
  - expect-sql: { query: select round from rooms, rows: [[1]] }
  - use: flows/begin-round.yaml
    with: { round: 2, money: 15 }
    timeout: 20s
  - expect-sql: { query: "select name, passed from turn_numbers", rows: [[jan, false], [ada, true]] }
  - name: ada has been given a fleet
    expect-sql: { query: select sum(health) from ships where name = 'ada', rows: [[17]] }

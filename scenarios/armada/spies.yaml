name: A spy lands on a whole segment, rides along, and dies with it
tags: [A7, A10, A11]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
    with: { path: [[0, 0], [5, 0]] }

  # ada's Carrier steps to 1,0 first. Of three spies, one finds its last segment, one finds water,
  # and in round 2 one finds a segment that a shot has just hit.
  - use: flows/spy.yaml
    with: [{ at: ada, x: 5, y: 0 }, { at: ada, x: 7, y: 7 }]
  - use: flows/play-round.yaml
    with: { round: 1, money: 9 }
  - expect-sql: { query: &spies "select ship, segment from spies", rows: [[0, 4]] }
  - use: flows/look.yaml
    with: { at: "ada's board" }
  - expect-text: 0 hits, 0 misses, 1 spy
  - snapshot-screen: landed
  - use: flows/back.yaml

  - use: flows/shoot.yaml
    with: { at: ada, x: 5, y: 0 }
  - use: flows/spy.yaml
    with: { at: ada, x: 5, y: 0 }
  - use: flows/play-round.yaml
    with: { round: 2, money: 14 }
  - expect-sql: { query: *spies, rows: [[0, 4]] }
  - use: flows/look.yaml
    with: { at: "ada's board" }
  - expect-text: 1 hit, 0 misses, 1 spy
  - snapshot-screen: riding
  - use: flows/back.yaml

  - name: The spy's own side shoots its segment
    use: flows/shoot.yaml
    with: { at: ada, x: 7, y: 0 }
  - use: flows/play-round.yaml
    with: { round: 3, money: 22 }
  - use: flows/look.yaml
    with: { at: "ada's board" }
  - expect-text: 2 hits, 0 misses, 0 spies
  - expect-sql: { query: *spies, rows: [] }

name: A turn outlives a killed server, and is paid for once
tags: [A18, H6]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
  - use: flows/shoot.yaml
    with: { at: ada, y: 0, cells: 2 }

  - server: kill
  - name: Send
    keys: "2#"
  - wait-text: [It is kept until it gets through., Server not answering. Retrying...]
  - snapshot-screen: no-server
  - server: start
  - wait-text: Waiting for ada.

  - name: The server dies again, after it has acknowledged the turn
    server: restart
  - name: The same turn twice, as if the first reply had been lost
    use: flows/remote/turn.yaml
    with:
      - &turn { round: 1, moves: [{ Type: SHOOT, x: 9, y: 9, target: jan }] }
      - *turn
  - wait-text: "You had 2 hits, 0 misses."
  - use: flows/begin-round.yaml
    with: { round: 2, money: 21 }
  - expect-sql: { query: "select name, money from users", rows: [[jan, 21], [ada, 13]] }

  - name: A name alone opens nothing
    http: { path: /armada/turn, json: { user: jan, round: 2, moves: [] }, status: 401 }

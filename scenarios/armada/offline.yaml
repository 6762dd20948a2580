name: Without Wi-Fi the turn is kept, and goes when the network is back
tags: [H6]
boards: [jan]
steps:
  - use: flows/against-remote.yaml
  - wifi: drop
  - wait-text: No Wi-Fi. Retrying...
    timeout: 30s

  - use: flows/shoot.yaml
    with: { at: ada, y: 0, cells: 2 }
  - name: Send
    keys: "2#"
  - wait-text: [Sending your turn..., It is kept until it gets through., No Wi-Fi.]
  - snapshot-screen: no-wifi

  - name: Keys still work, and there is time for another shot
    use: flows/back.yaml
  - wait-text: Orders 2 moves
  - use: flows/shoot.yaml
    with: { at: ada, y: 1 }
  - keys: "2#"
  - expect-sql: { query: select count(*) from turn_updates, rows: [[0]] }

  - wifi: restore
  - wait-text: Waiting for ada.
    timeout: 30s
  - expect-no-text: Retrying
  - expect-sql: { query: "select x, y from turn_updates", rows: [[0, 0], [1, 0], [0, 1]] }

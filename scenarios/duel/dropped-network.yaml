name: A Duel outlasts lost Wi-Fi, a killed server and a power cut
tags: [duel, D1, D5, H5, H6]
boards: [jan, ada]
steps:
  - use: flows/pair.yaml

  - wifi: drop
  - keys: "8 6666 #"
  - wait-text: [Firing, No Wi-Fi. Retrying...]
    timeout: 30s
  - name: the cursor still moves, and a second press fires no second shot
    keys: "66 #"
  - wait-text: [Your shot at B5 is on its way., Aim B7]
  - snapshot-screen: no-wifi
  - expect-sql: { query: "select count(*) from duel_shots", rows: [[0]] }
  - wifi: restore
  - wait-text: You sank a ship at B5.
    timeout: 30s
  - expect-no-text: Retrying
  - wait-text: [Your turn, They sank a ship at B5.]
    board: ada

  - server: kill
  - keys: "888 66 #"
    board: ada
  - wait-text: [Firing, Server not answering. Retrying...]
    board: ada
  - server: start
  - wait-text: You hit a ship at D3.
    board: ada
  - wait-text: [Your turn, They hit a ship at D3.]

  - name: the device finds its seat again without being asked for the word
    power: cycle
  - use: flows/open.yaml
  - wait-text: [Your turn, They hit a ship at D3., Their fleet 5]
  - use: flows/fire.yaml
    with: { by: jan, at: ada, aim: "666666", news: hit a ship at A7 }
  - expect-sql:
      query: select turn, seat, x, y from duel_shots order by turn
      rows: [[1, 0, 4, 1], [2, 1, 2, 3], [3, 0, 6, 0]]

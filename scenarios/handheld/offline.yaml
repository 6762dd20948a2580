name: Solo games need no network, and the handheld finds its way back to one
tags: [H5, H6]
settings: { seed: 3 }
steps:
  - wifi: drop
  - server: kill
  - wait-text: No Wi-Fi
  - use: flows/open-riddleship.yaml
  - keys: "#"
  - wait-text: Last shot A1

  - power: cycle
  - wait-text: Battleship
  - name: join Armada as "a"
    keys: "# # 0"
  - wait-text: No Wi-Fi. Retrying...
  - wifi: restore
  - wait-text: Server not answering. Retrying...

  - name: keys work while it retries
    use: flows/answered.yaml
    with: { key: "*", by: [What is your name?] }
  - keys: "0"
  - server: start
  - wait-sql: { query: select name from users, rows: [[a]] }
  - wait-text: Welcome

  - name: the session outlives a power cut
    power: cycle
  - wait-text: Wi-Fi ready
  - wifi: drop
  - wait-text: No Wi-Fi
    timeout: 20s
  - wifi: restore
  - wait-text: Wi-Fi ready
  - keys: "#"
  - wait-text: Take turn
  - keys: "8 #"
  - wait-text: All time
  - use: flows/always-quick.yaml

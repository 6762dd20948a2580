name: Keys are answered while a request goes unanswered, and it is sent again
tags: [H6, H7]
requires: [sim]
# No one on the simulated network has this address.
settings: { server: "10.13.37.200:8080" }
steps:
  - wait-text: Wi-Fi ready
  - name: join Armada as "a"
    keys: "# # 0"
  - delay: 2s
  - expect-no-text: [What is your name?, Retrying]
  - use: flows/answered.yaml
    with: { key: "*", by: [What is your name?] }

  - name: the request is given five seconds, and so is the next
    keys: "0"
  - wait-text: Server not answering. Retrying...

  - name: a name that nobody knows is told apart
    write-serial: "server=nowhere.invalid\r"
  - wait-text: Server name not found
  - write-serial: "server=10.13.37.254:8080\r"
  - wait-text: Welcome
  - expect-sql: { query: select name from users, rows: [[a]] }
  - use: flows/always-quick.yaml

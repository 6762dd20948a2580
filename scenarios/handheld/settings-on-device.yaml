name: A wrong network name and a wrong server address are put right on the device
tags: [H6, H7]
settings: { ssid: Wokwi-GUESTS, server: "host.wokwi.internal:808" }
steps:
  - wait-text: No Wi-Fi
  - wait-serial: "wifi: not on Wokwi-GUESTS"
  - use: flows/open-settings.yaml
    with: { row: 1 }
  - keys: "#"
  - wait-text: [Wokwi-GUESTS, 12/32]
  - snapshot-screen: network-name
  - keys: "* 0"
  - wait-serial: "wifi: on Wokwi-GUEST as"

  - name: a password of one letter is refused
    keys: "8 # # 0"
  - wait-text: [Not saved, A password has 8 to 63 characters]
  - keys: "# * * *"
  - wait-text: [Battleship, Wi-Fi ready]

  - name: join Armada as "a", at a port where nothing listens
    keys: "8 # # 0"
  - wait-text: Server not answering
  - keys: "*"
  - power: cycle

  - name: add the port's last 0, which is two rows below the a
    use: flows/open-settings.yaml
    with: { row: 3 }
  - keys: "# 88 #"
  - wait-text: host.wokwi.internal:8080
  - keys: "0 * 8 # # 0"
  - wait-sql: { query: select name from users, rows: [[a]] }

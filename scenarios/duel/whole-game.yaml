name: A whole Duel, which jan wins and ada loses
tags: [duel, D1, D2, D3, D4, D5, D6]
boards: [jan, ada]
steps:
  - use: flows/enter-ace.yaml
  - wait-text: [Waiting, No other player has joined yet.]
  - snapshot-screen: waiting
  - use: flows/enter-ace.yaml
    board: ada
  - wait-text: [Their turn, Both players have joined.]
    board: ada
  - wait-text: [Your turn, Both players have joined.]
  - snapshot-screen: paired

  - name: each fleet is one ship of 3, two of 2 and three of 1, on the 8x8 board
    expect-sql:
      query: >
        select seat, length, count(*) from duel_ships
        where x + iif(direction = 'across', length, 1) <= 8
          and y + iif(direction = 'down', length, 1) <= 8
        group by seat, length
      rows: [[0, 3, 1], [0, 2, 2], [0, 1, 3], [1, 3, 1], [1, 2, 2], [1, 1, 3]]
  - name: no two ships share a cell or an edge
    expect-sql:
      query: >
        with cells as (
          select seat, ship, x + n * (direction = 'across') as x, y + n * (direction = 'down') as y
          from duel_ships join (select 0 as n union select 1 union select 2) on n < length)
        select count(*) from cells a join cells b
        on a.seat = b.seat and a.ship < b.ship and abs(a.x - b.x) + abs(a.y - b.y) <= 1
      rows: [[0]]
  - use: flows/colours.yaml
    with:
      cells:
        - [E2 above hides ada's ship, 39, 97, "#142840"]
        - [A1 below is white water, 25, 160, white]
        - [D3 below is a green ship, 53, 203, "#38b868"]

  - use: flows/turns.yaml
    with:
      shots:
        - [jan, ada, "88 66", missed at C3]
        - [ada, jan, "", missed at A1]
        - [jan, ada, "88 4", hit a ship at E2]
        - [ada, jan, "888 66", hit a ship at D3]
        - [jan, ada, "8", hit a ship at F2]
        - [ada, jan, "6", missed at D4]
  - use: flows/colours.yaml
    with:
      cells:
        - [C3 above is a blue miss, 53, 69, "#2888e8"]
        - [E2 above is a red hit, 39, 97, "#e83840"]
        - [E1 above is unmarked while that ship floats, 25, 97, "#142840"]
        - [A1 below is a blue miss, 25, 160, "#2888e8"]
        - [D3 below is a red hit, 53, 202, "#e83840"]

  - use: flows/turns.yaml
    with:
      shots:
        - [jan, ada, "8", sank a ship at G2]
        - [ada, jan, "6", sank a ship at D5]
  - name: the eight cells along the sunk ship are blue, and its corners are not
    use: flows/colours.yaml
    with:
      cells:
        - [D2, 39, 83, "#2888e8"]
        - [E1, 25, 97, "#2888e8"]
        - [E3, 53, 97, "#2888e8"]
        - [F1, 25, 111, "#2888e8"]
        - [F3, 53, 111, "#2888e8"]
        - [G1, 25, 125, "#2888e8"]
        - [G3, 53, 125, "#2888e8"]
        - [H2, 39, 139, "#2888e8"]
        - [D1, 25, 83, "#142840"]
        - [H3, 53, 139, "#142840"]
  - snapshot-screen: first-ships-sunk
  - snapshot-screen: first-ships-sunk-for-ada
    board: ada

  - use: flows/turns.yaml
    with:
      shots:
        - [jan, ada, "66", hit a ship at G4]
        - [ada, jan, "8 44", hit a ship at E3]
        - [jan, ada, "8", sank a ship at H4]
        - [ada, jan, "8", sank a ship at F3]
        - [jan, ada, "2 666", sank a ship at G7]
        - [ada, jan, "8 6666", missed at G7]
        - [jan, ada, "222 4", sank a ship at D6]
        - [ada, jan, "22 6", hit a ship at E8]
        - [jan, ada, "22 4", sank a ship at B5]
        - [ada, jan, "8", missed at F8]
        - [jan, ada, "66", hit a ship at B7]
        - [ada, jan, "22", sank a ship at D8]
  - expect-text: [Their fleet 1, Your fleet 3]
  - expect-sql: { query: "select turn, winner from duels", rows: [[21, null]] }
  - snapshot-screen: one-shot-to-go

  - keys: "2 #"
  - wait-text: [You won!, You sank their whole fleet.]
  - wait-text: [You lost, They sank your whole fleet.]
    board: ada
  - snapshot-screen: won
  - snapshot-screen: lost
    board: ada
  - expect-sql: { query: "select game, turn, winner from duels", rows: [[1, 22, 0]] }
  - snapshot-db: { name: end, tables: [duels, duelists, duel_ships, duel_shots] }

  - name: behind the pop-up lies the last position
    keys: "*"
  - wait-text: [You sank a ship at A7., Their fleet 0]
  - snapshot-screen: last-position
  - use: ../handheld/flows/always-quick.yaml
  - use: ../handheld/flows/always-quick.yaml
    board: ada

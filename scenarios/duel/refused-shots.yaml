name: A shot out of turn or at a marked cell is refused and costs nothing
tags: [duel, D3, D5]
boards: [jan, ada]
steps:
  - use: flows/pair.yaml
  - keys: "#"
    board: ada
  - wait-text: It is not your turn.
    board: ada
  - wait-tone: 175
    board: ada
  - snapshot-screen: out-of-turn
    board: ada
  - expect-sql: { query: "select count(*) from duel_shots", rows: [[0]] }

  - use: flows/turns.yaml
    with:
      shots:
        - [jan, ada, "8 6666", sank a ship at B5]
        - [ada, jan, "", missed at A1]
        - [jan, ada, "66", hit a ship at B7]
        - [ada, jan, "6", missed at A2]
        - [jan, ada, "6", missed at B8]
  - name: nobody fires twice in a row
    keys: "8 #"
  - wait-text: It is not your turn.
  - use: flows/fire.yaml
    with: { by: ada, at: jan, aim: "6", news: missed at A3 }

  - name: a miss (B8), a hit (B7), water that a sinking revealed (B6) and a wreck (B5)
    repeat:
      for: aim
      in: ["2", "4", "4", "4"]
      steps:
        - keys: ${aim}
        - wait-text: They missed at A3.
        - keys: "#"
        - wait-text: [Your turn, That cell is marked already.]
  - snapshot-screen: marked
  - expect-sql: { query: "select turn, (select count(*) from duel_shots) from duels", rows: [[7, 6]] }

  - name: the turn is still jan's, and a wreck's corner is not marked
    use: flows/fire.yaml
    with: { by: jan, at: ada, aim: "8 4", news: missed at C4 }

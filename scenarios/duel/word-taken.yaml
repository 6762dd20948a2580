name: A magic word pairs two devices, and is taken until one of them quits
tags: [duel, D1]
boards: [jan, ada, bo]
steps:
  - use: flows/pair.yaml
  - use: flows/enter-ace.yaml
    board: bo
  - wait-text: [Word taken, Two others are using that word.]
    board: bo
  - snapshot-screen: taken
    board: bo

  - name: the word stays to be mended, and "acea" is another game
    keys: "# #"
    board: bo
  - snapshot-screen: word
    board: bo
  - keys: "0"
    board: bo
  - wait-text: [acea, No other player has joined yet.]
    board: bo
  - expect-sql: { query: "select word, count(*) from duelists group by word", rows: [[ace, 2], [acea, 1]] }
  - use: flows/quit.yaml
    board: bo

  - name: stepping out keeps the seat
    keys: "*"
    board: ada
  - wait-text: Leave?
    board: ada
  - snapshot-screen: leave
    board: ada
  - keys: "#"
    board: ada
  - wait-text: Battleship
    board: ada
  - keys: "# 66# 66# 0"
    board: bo
  - wait-text: Word taken
    board: bo
  - keys: "#"
    board: ada
  - wait-text: [ace, Their turn]
    board: ada

  - name: quitting gives it up
    use: flows/quit.yaml
    board: ada
  - wait-text: The other player has left.
  - snapshot-screen: alone
  - keys: "#"
  - wait-text: No other player has joined yet.
  - keys: "# 0"
    board: bo
  - wait-text: [Your turn, Game 2 has begun.]
    board: bo
  - wait-text: [Their turn, Game 2 has begun.]
  - expect-sql: { query: "select word, count(*) from duelists group by word", rows: [[ace, 2]] }

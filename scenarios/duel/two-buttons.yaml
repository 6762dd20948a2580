name: A whole Duel with the two buttons alone, which jan loses and ada wins
tags: [duel, H2, D1, D5, D6]
boards: [jan, ada]
steps:
  - repeat:
      for: [player, news]
      in: [[jan, No other player has joined yet.], [ada, Both players have joined.]]
      steps:
        - wait-text: Wi-Fi ready
          board: ${player}
        - press: [next, ok]
          board: ${player}
        - wait-text: Enter the magic word
          board: ${player}
        - name: a, c, e, and backward past a to Done
          press: [ok, next x2, ok, next x2, ok, next 600ms x5, ok]
          board: ${player}
        - wait-text: ${news}
          board: ${player}

  # NEXT goes right and a held NEXT goes down; both start again at the far side.
  - repeat:
      for: [by, right, down, news]
      in:
        - [jan, 0, 0, missed at A1]
        - [ada, 2, 3, hit a ship at D3]
        - [jan, 1, 0, missed at A2]
        - [ada, 2, 0, sank a ship at D5]
        - [jan, 1, 0, missed at A3]
        - [ada, 3, 0, hit a ship at D8]
        - [jan, 1, 0, missed at A4]
        - [ada, 0, 1, sank a ship at E8]
        - [jan, 1, 1, sank a ship at B5]
        - [ada, 3, 0, hit a ship at E3]
        - [jan, 2, 0, hit a ship at B7]
        - [ada, 0, 1, sank a ship at F3]
        - [jan, 0, 7, sank a ship at A7]
        - [ada, 2, 0, hit a ship at F5]
        - [jan, 2, 1, missed at B1]
        - [ada, 1, 0, sank a ship at F6]
        - [jan, 1, 0, missed at B2]
        - [ada, 4, 2, sank a ship at H2]
        - [jan, 1, 0, missed at B3]
      steps:
        - use: flows/fire-by-buttons.yaml
          with: { right: "${right}", down: "${down}" }
          board: ${by}
        - wait-text: You ${news}.
          board: ${by}
  - use: flows/fire-by-buttons.yaml
    with: { right: 2, down: 0 }
    board: ada
  - wait-text: You won!
    board: ada
  - wait-text: You lost
  - expect-sql: { query: "select game, turn, winner from duels", rows: [[1, 21, 1]] }

  - name: Play again
    press: ok
  - wait-text: [Your turn, Game 2 has begun.]
    board: ada
  - name: Quit, and a held OK leaves the empty word
    press: [ok 600ms, next, ok]
  - wait-text: Enter the magic word
  - press: ok 600ms
  - wait-text: Battleship
  - wait-text: The other player has left.
    board: ada

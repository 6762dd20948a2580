name: A device that missed the end of a Duel catches up with the next
tags: [duel, D6, D7, H6]
boards: [jan, ada]
steps:
  - use: flows/one-shot-from-winning.yaml
  - wifi: drop
    board: ada
  - keys: "#"
  - wait-text: You won!
  - name: the winner may start the next game too
    keys: "#"
  - wait-text: [Their turn, Game 2 has begun.]
  - expect-text: [Their turn, You missed at B8.]
    board: ada

  - wifi: restore
    board: ada
  - wait-text: That game has ended, and the next has begun.
    board: ada
    timeout: 30s
  - keys: "#"
    board: ada
  - wait-text: [Your turn, Game 2 has begun., Your fleet 6]
    board: ada
  - expect-sql: { query: "select game, turn from duels", rows: [[2, 1]] }

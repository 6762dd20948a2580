name: A latecomer gets a new room, and rooms do not affect each other
tags: [A2, A13, A15, A17]
boards: [jan, bob]
steps:
  - use: flows/against-remote.yaml
  - use: flows/shoot.yaml
    with: { at: ada, y: 0 }
  - use: flows/play-round.yaml
    with: { round: 1, money: 18 }

  - name: Room 1 has two free seats, but has played a round
    use: flows/join.yaml
    with: { room: 2 }
    board: bob
  - { use: flows/place-fleet.yaml, with: { fleet: stacked }, board: bob }
  - { wait-text: Waiting for an opponent to join room 2., board: bob }

  - name: Room 1 does not wait for bob
    use: flows/shoot.yaml
    with: { at: ada, y: 1 }
  - use: flows/play-round.yaml
    with: { round: 2, money: 26 }

  - use: flows/remote/join.yaml
    with: { player: eve, room: 2 }
  - { use: flows/begin-first-round.yaml, board: bob }
  - { use: flows/look.yaml, with: { at: Your fleet }, board: bob }
  - { expect-text: Health 5/5 4/4 3/3 3/3 2/2, board: bob }
  - { name: Open the leaderboard, keys: "* * 8#", board: bob }
  - { wait-text: [1. bob 0, 1. eve 0, Nobody yet], board: bob }
  - { expect-no-text: [jan, ada], board: bob }
  - expect-sql: { query: "select id, round from rooms", rows: [[1, 3], [2, 1]] }

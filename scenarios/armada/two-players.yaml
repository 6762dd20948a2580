name: Two handhelds play Armada to its end
tags: [A5, A9, A12, A13, A15]
boards: [jan, ada]
steps:
  - repeat:
      for: player
      in: [jan, ada]
      steps: [{ use: flows/join.yaml, board: "${player}" }]
  - repeat:
      for: player
      in: [jan, ada]
      steps:
        - { use: flows/place-fleet.yaml, with: { fleet: stacked }, board: "${player}" }
        - { use: flows/begin-first-round.yaml, board: "${player}" }

  # Round 1: jan sinks the Carrier, and ada the Destroyer.
  - { use: flows/shoot.yaml, with: { at: ada, y: 0, cells: 5 } }
  - { use: flows/send-turn.yaml }
  - { use: flows/shoot.yaml, with: { at: jan, y: 4, cells: 3 }, board: ada }
  - { use: flows/send-turn.yaml, board: ada }

  - { use: flows/begin-round.yaml, with: { round: 2, money: 19 }, board: ada }
  - { use: flows/look.yaml, with: { at: Your fleet }, board: ada }
  - { expect-text: Health sunk 4/4 3/3 3/3 2/2, board: ada }
  - { snapshot-screen: the-carrier-is-gone, board: ada }
  - { use: flows/back.yaml, board: ada }

  # Round 2: the bounty pays for all the shots that jan needs.
  - { use: flows/sit-out.yaml, board: ada }
  - { use: flows/begin-round.yaml, with: { round: 2, money: 30 } }
  - { use: flows/sink-the-rest.yaml, with: { at: ada } }
  - { use: flows/send-turn.yaml }

  - { wait-text: [You won!, Your score is 17.] }
  - { name: The fanfare, wait-tone: [587, 440, 587, 659, 880] }
  - { snapshot-screen: won }
  - { wait-text: [You lost, Your score is 2.], board: ada }
  - { snapshot-screen: lost, board: ada }
  - expect-sql: { query: "select name, status from seats", rows: [[jan, 3], [ada, 2]] }
  - expect-sql: { query: "select round, closed from rooms", rows: [[2, true]] }
  - snapshot-db: { name: game-over, tables: [users, rooms, seats, ships] }

  - use: flows/leaderboard.yaml
  - expect-text: [{ regex: '1\. jan 17$' }, { regex: '2\. ada 2$' }, { regex: '1\. jan 1$' }]
  - snapshot-screen: leaderboard

  - { use: flows/dismiss.yaml, with: { saying: New game }, board: ada }
  - { wait-text: "ada, you are in room 2.", board: ada }

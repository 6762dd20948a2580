name: Four handhelds play a whole game of Armada, with every kind of move
tags: [A2, A5, A6, A7, A9, A10, A11, A12, A13, A14, A15]
boards: [jan, ada, bob, eve]
steps:
  - repeat:
      for: player
      in: [jan, ada, bob, eve]
      steps: [{ use: flows/join.yaml, board: "${player}" }]
  - repeat:
      for: [player, fleet]
      in: [[jan, patrol], [ada, stacked], [bob, stacked], [eve, stacked]]
      steps:
        - { use: flows/place-fleet.yaml, with: { fleet: "${fleet}" }, board: "${player}" }
        - { use: flows/begin-first-round.yaml, board: "${player}" }

  # Round 1. jan's Carrier sails from under eve's shot, and under her spy.
  - { use: flows/shoot.yaml, with: { at: ada, y: 0, cells: 4 }, board: jan }
  - { use: flows/move.yaml, with: { ship: Carrier }, board: jan }
  - { use: flows/halt.yaml, with: { ship: Cruiser }, board: jan }
  - { use: flows/send-turn.yaml, board: jan }
  - { wait-text: "Waiting for ada, bob and eve.", board: jan }

  - { use: flows/shoot.yaml, with: { at: bob, y: 0, cells: 5 }, board: ada }
  - { use: flows/send-turn.yaml, board: ada }

  - { use: flows/spy.yaml, with: { at: jan, x: 8, y: 3 }, board: bob }
  - { use: flows/shoot.yaml, with: { at: jan, x: 8, y: 2 }, board: bob }
  - { use: flows/shoot.yaml, with: { at: eve, y: 0, cells: 2 }, board: bob }
  - { use: flows/send-turn.yaml, board: bob }
  - { wait-text: Waiting for eve., board: jan }

  - { use: flows/shoot.yaml, with: [{ at: ada, y: 0 }, { at: jan, y: 0 }], board: eve }
  - { use: flows/spy.yaml, with: { at: jan, x: 3, y: 0 }, board: eve }
  - { use: flows/send-turn.yaml, board: eve }

  # jan and eve are both paid for the first cell of ada's Carrier.
  - repeat:
      for: [player, money]
      in: [[jan, 25], [ada, 30], [bob, 21], [eve, 13]]
      steps:
        - use: flows/begin-round.yaml
          with: { round: 2, money: "${money}" }
          board: ${player}
  - expect-sql:
      query: select x, y, segments from ships where name = 'jan' order by ship
      rows: [[2, 0, "#####"], [8, 2, "x###"], [1, 3, "###"], [0, 7, "###"], [6, 8, "##"]]
  - snapshot-db: { name: after-round-1, tables: [users, ships, spies, turn_updates, shoot_record] }

  # Each sees something else of jan's board.
  - repeat:
      for: [player, board-name, tally]
      in:
        - [jan, Your fleet, Health 5/5 3/4 3/3 3/3 2/2]
        - [ada, "jan's board", "0 hits, 0 misses, 0 spies"]
        - [bob, "jan's board", "1 hit, 0 misses, 1 spy"]
        - [eve, "jan's board", "0 hits, 1 miss, 1 spy"]
      steps:
        - { use: flows/look.yaml, with: { at: "${board-name}" }, board: "${player}" }
        - { expect-text: "${tally}", board: "${player}" }
        - { snapshot-screen: "as-${player}-sees-it", board: "${player}" }
        - { use: flows/back.yaml, board: "${player}" }

  # Round 2. bob's last shots land as he sinks.
  - { use: flows/heal.yaml, with: { ship: Battleship }, board: jan }
  - use: flows/shoot.yaml
    with: [{ at: ada, x: 4, y: 0 }, { at: ada, y: 1, cells: 4 }, { at: ada, y: 2, cells: 3 }]
    board: jan
  - { use: flows/send-turn.yaml, board: jan }

  - { use: flows/sink-the-rest.yaml, with: { at: bob }, board: ada }
  - { use: flows/send-turn.yaml, board: ada }

  - use: flows/shoot.yaml
    with: [{ at: eve, x: 2, y: 0, cells: 3 }, { at: eve, y: 1, cells: 4 }]
    board: bob
  - { use: flows/send-turn.yaml, board: bob }

  - { use: flows/sit-out.yaml, board: eve }

  - { wait-text: [You lost, Your score is 10.], board: bob }
  - expect-sql: { query: "select owner, target from spies", rows: [[eve, jan]] }
  - expect-sql: { query: select sum(health) from ships where name = 'jan', rows: [[17]] }

  # Round 3. ada has the most money, and runs out of ships.
  - { wait-text: bob is out., board: jan }
  - { use: flows/begin-round.yaml, with: { round: 3, money: 49 }, board: jan }
  - use: flows/shoot.yaml
    with: [{ at: ada, y: 3, cells: 3 }, { at: ada, y: 4, cells: 2 }]
    board: jan
  - { use: flows/send-turn.yaml, board: jan }

  - { use: flows/begin-round.yaml, with: { round: 3, money: 71 }, board: ada }
  - { use: flows/shoot.yaml, with: { at: eve, y: 2, cells: 3 }, board: ada }
  - { use: flows/send-turn.yaml, board: ada }

  - { use: flows/begin-round.yaml, with: { round: 3, money: 18 }, board: eve }
  - { use: flows/shoot.yaml, with: { at: jan, x: 8, y: 3 }, board: eve }
  - { use: flows/send-turn.yaml, board: eve }

  - { wait-text: [You lost, Your score is 20.], board: ada }

  # Round 4.
  - { use: flows/begin-round.yaml, with: { round: 4, money: 26 }, board: eve }
  - { use: flows/sit-out.yaml, board: eve }

  - { use: flows/begin-round.yaml, with: { round: 4, money: 69 }, board: jan }
  - use: flows/shoot.yaml
    with: [{ at: eve, y: 3, cells: 3 }, { at: eve, y: 4, cells: 2 }]
    board: jan
  - { use: flows/send-turn.yaml, board: jan }

  - { wait-text: [You won!, Your score is 22.], board: jan }
  - { wait-text: [You lost, Your score is 2.], board: eve }
  - { use: flows/leaderboard.yaml, board: jan }
  - { expect-text: [1. jan 22, 2. ada 20, 3. bob 10, 4. eve 2], board: jan }
  - { snapshot-screen: leaderboard, board: jan }
  - expect-sql:
      query: select distinct type from turn_updates
      rows: [[SHOOT], [SPY], [MOVE], [HALT], [HEAL]]
  - snapshot-db: { name: game-over, tables: [users, rooms, seats, turn_numbers] }

  - repeat:
      for: player
      in: [jan, ada, bob, eve]
      steps:
        - { use: ../handheld/flows/always-quick.yaml, board: "${player}" }
        - { use: ../handheld/flows/memory-to-spare.yaml, board: "${player}" }

name: A turn holds 32 moves, and all shots at a whole segment are paid
tags: [A6, A9, H5]
boards: [jan]
steps:
  - use: flows/against-remote.yaml

  # A shot costs 2 and earns 5, however many go to the same segment in a round.
  - repeat:
      for: [round, shots, money]
      in: [[1, 5, 30], [2, 15, 80]]
      steps:
        - use: flows/salvo.yaml
          with: { at: ada, x: "${round}", y: 0, shots: "${shots}" }
        - use: flows/back.yaml
        - use: flows/play-round.yaml
          with: { round: "${round}", money: "${money}" }

  - use: flows/salvo.yaml
    with: { at: ada, x: 3, y: 0, shots: 33 }
  - wait-text: [A turn holds at most 32 moves., Shoot 16 JanBucks]

  - name: All of it fits in the flash
    power: cycle
  - use: flows/take-turn.yaml
  - use: flows/begin-round.yaml
    with: { round: 3, money: 80 }
  - wait-text: [Orders 32 moves, Send turn 64 JanBucks]
  - use: flows/play-round.yaml
    with: { round: 3, money: 181 }
  - expect-sql: { query: select score from seats where name = 'jan', rows: [[52]] }
  - use: ../handheld/flows/memory-to-spare.yaml

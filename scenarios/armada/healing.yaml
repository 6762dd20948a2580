name: Healing mends the first damaged segments, and never a sunk ship
tags: [A6, A7, A11, A12]
boards: [jan]
steps:
  - use: flows/against-remote.yaml

  # ada hits the Carrier three times, and sinks the Destroyer.
  - use: flows/remote/turn.yaml
    with:
      round: 1
      moves:
        - { Type: SHOOT, x: 0, y: 0, target: jan }
        - { Type: SHOOT, x: 2, y: 0, target: jan }
        - { Type: SHOOT, x: 4, y: 0, target: jan }
        - { Type: SHOOT, x: 0, y: 4, target: jan }
        - { Type: SHOOT, x: 1, y: 4, target: jan }
  - use: flows/sit-out.yaml
  - wait-text: [Your fleet took 5 hits., Your Destroyer sank.]
  - use: flows/begin-round.yaml
    with: { round: 2, money: 15 }

  - use: flows/heal.yaml
    with: [{ ship: Carrier }, { ship: Carrier }]
  - name: Ask for a third
    keys: "8888#"
  - wait-text: [Heal 5 JanBucks, "Health 2/5 +2, at anchor"]
  - snapshot-screen: which-ship
  - name: The last ship on offer is not the Destroyer
    keys: "2"
  - wait-text: Submarine Which ship?
  - use: flows/back.yaml

  - use: flows/play-round.yaml
    with: { round: 2, money: 10 }
  - expect-sql:
      query: select segments from ships where name = 'jan' order by ship
      rows: [["####x"], ["####"], ["###"], ["###"], ["xx"]]
  - use: flows/look.yaml
    with: { at: Your fleet }
  - expect-text: Health 4/5 4/4 3/3 3/3 sunk
  - snapshot-screen: mended

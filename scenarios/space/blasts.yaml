name: Blasts are cubes, and heavy guns rest after firing
tags: [S1, S3, S4]
settings: { seed: 7 }
# The Rebels' Mon Calamari lies from A4 to C7 of layer 8, and two Marauders from C1 to E6 of layer 5.
steps:
  - use: flows/start.yaml
    with: { row: 0, side: Empire }
  - keys: "# 1 6666"
  - wait-text: [Aim A5 layer 8, Star Destroyer, 3x3x3]
  - snapshot-screen: aiming
  - name: Centred on the edge, the blast covers rows A and B, columns 4 to 6
    keys: "#"
  - wait-text: Star Destroyer A5 layer 8 6 hits

  - wait-text: Pick a ship
  - keys: "4"
  - wait-text: [Star Destroyer, rests 7 turns]
  - keys: "#"
  - wait-tone: 175
  - expect-text: Pick a ship

  - use: flows/fire.yaml
    with:
      # From its lowest corner, B6 of layer 7, a blast reaches B7, C6 and C7 of the ship above.
      - { pick: "6", ship: Interdictor, move: "1 6 8", at: B6 layer 7, result: 3 hits }
      # A cell may be shot again.
      - { ship: Dreadnought, at: B6 layer 7, result: No new hit }
      - { ship: Dreadnought, move: "11 44444 8", at: C1 layer 5, result: 4 hits }
  - wait-text: Pick a ship
  - keys: "444"
  - wait-text: [Interdictor, rests 1 turn]
  - use: flows/fire.yaml
    with:
      - { pick: "666", ship: Broadside, move: "66", at: C3 layer 5, result: 1 hit }
      # The Interdictor has sat out three turns.
      - { ship: Interdictor, move: "4 8", at: D2 layer 5, result: 3 hits }

  - name: The Star Destroyer, the Interdictor and a Dreadnought rest
    wait-text: [Pick a ship, 7 ready, Nebulon-B E7 layer 1 2 hits]
  - name: The bottom field shows layer 2, where that blast hit
    use: flows/layers.yaml
    with: { top: 93, bottom: 189 }
  - snapshot-screen: wounded
  - name: 1 and 3 leaf through the top field alone, here to layer 8
    keys: "333"
  - use: flows/layers.yaml
    with: { top: 132, bottom: 189 }
  - name: 7 and 9 leaf through the bottom field alone, here to layer 1
    keys: "7"
  - use: flows/layers.yaml
    with: { top: 132, bottom: 176 }
  - snapshot-screen: other-layers

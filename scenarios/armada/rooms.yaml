name: A name is stored, leads to a room, and is wiped by logging out
tags: [A1, A2]
boards: [jan]
steps:
  - name: Room 1 is full
    use: flows/remote/join.yaml
    with: [{ player: ADA }, { player: bob }, { player: eve }, { player: kim }]

  - use: flows/open.yaml
  - use: flows/names/ada.yaml
  - wait-text: Name taken
  - snapshot-screen: name-taken
  - name: Erase it, and find that no name will not do
    keys: "# *** 0"
  - use: flows/dismiss.yaml
    with: { saying: A name is 1 to 10 letters or digits. }
  - use: flows/names/jan.yaml
  - wait-text: jan, you are in room 2.

  - power: cycle
  - use: flows/open.yaml
  - wait-text: [Armada jan, Take turn Room 2, Leaderboard, Log out]
  - use: flows/remote/join.yaml
    with: { player: lou, room: 2 }
  - use: flows/remote/place.yaml
  - use: flows/place-fleet.yaml
    with: { fleet: stacked }
  - use: flows/begin-first-round.yaml

  - name: Log out
    keys: "* 2#"
  - use: flows/dismiss.yaml
    with: { saying: You resign your game }
  - wait-text: What is your name?
  - expect-sql: { query: "select name from users where wins = 1", rows: [[lou]] }

  - name: The name is forgotten, and free again
    power: cycle
  - use: flows/join.yaml
    with: { room: 3 }

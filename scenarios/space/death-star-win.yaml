name: Only an X-wing's shot at its centre destroys the Death Star
tags: [S6, H2]
settings: { seed: 7 }
# The station's centre is B4 of layer 7.
steps:
  - use: flows/start-hunt.yaml
  - use: flows/fire-with-buttons.yaml
    with:
      # The blast lies wholly in the station, centre included, and is not enough.
      - { ship: Mon Calamari, layers: 6, right: 3, down: 1, at: B4 layer 7, result: 8 hits }
      # Nor is an X-wing's hit beside the centre.
      - { back: 2, ship: X-wing, right: 7, at: B3 layer 7, result: 1 hit }
  - wait-text: [Pick a ship, Turn 1, 9 ready]
  - snapshot-screen: hunting
  - press: next 600ms x2
  - wait-text: [X-wing, has fired]
  - press: [next 600ms, ok, next]
  - wait-text: [X-wing, Aim B4 layer 7]
  - press: ok
  - wait-text: [Victory, The Death Star is destroyed.]
  - press: ok
  - wait-text: [You win!, Its centre was B4 layer 7]
  - snapshot-screen: station

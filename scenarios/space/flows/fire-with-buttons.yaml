# Takes the ship on offer, or the one `back` places before it, aims with the buttons and fires.
params: { back: 0, ship: , layers: 0, right: 0, down: 0, at: , result: }
steps:
  - wait-text: Pick a ship
  - press: { part: next, hold: 600ms, times: "${back}" }
  - press: [ok, ok 600ms]
  - wait-text: Pick a layer
  - press: { part: next, times: "${layers}" }
  - press: ok
  - use: ../../classic/flows/steer.yaml
    with: { right: "${right}", down: "${down}" }
  - wait-text: [Pick a cell, "${ship}", "Aim ${at}"]
  - press: ok
  - wait-text: ${ship} ${at} ${result}

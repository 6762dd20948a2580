name: With a seed, two handhelds hide the same fleet and make the same moves, however their timing differs
tags: [H7]
boards: [jan, ada]
settings: { seed: 42, debug: on }
steps:
  - use: flows/open-riddleship.yaml
    board: jan
  - snapshot-screen: fleet
    board: jan

  - power: cycle
    board: ada
  - wait-text: Wi-Fi ready
    board: ada
  - keys: "8 2"
    board: ada
  - use: flows/open-riddleship.yaml
    board: ada
  - snapshot-screen: fleet
    board: ada
  - name: the PT Boat that the picture shows at A6 and A7 is really there
    keys: "66666 # 6 #"
    board: ada
  - expect-text: [A7 sank the PT Boat, "Misses left: 30"]
    board: ada

  - name: jan hurries through three rounds against Easy, which fires at random, and ada dawdles
    repeat:
      for: [player, pause]
      in: [[jan, 1ms], [ada, 777ms]]
      steps:
        - use: flows/three-rounds.yaml
          with: { pause: "${pause}" }
          board: ${player}
        - snapshot-screen: after-three-rounds
          board: ${player}

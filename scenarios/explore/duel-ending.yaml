name: Duel's last shot, where explorations start
tags: [explore]
after: duel.yaml
steps:
  - use: ../duel/flows/nine-hits.yaml
explore: {}

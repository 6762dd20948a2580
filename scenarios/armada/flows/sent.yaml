steps:
  - wait-text: { regex: "Please wait|Your turn|You won|You lost|A draw" }

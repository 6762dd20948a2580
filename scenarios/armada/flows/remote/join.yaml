# A player without a device. The other flows here play as the one who joined last.
params: { player: ada, room: 1 }
steps:
  - http:
      path: /armada/join
      json: { user: "${player}" }
      expect: { room: "${room}" }
      save: { remote: /user, token: /token }

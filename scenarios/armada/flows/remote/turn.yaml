params: { round: , moves: [] }
steps:
  - http:
      path: /armada/turn
      headers: { Authorization: "Bearer ${token}" }
      json: { user: "${remote}", round: "${round}", moves: "${moves}" }

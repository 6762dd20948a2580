steps:
  - http: { method: POST, path: /armada/logout, headers: { Authorization: "Bearer ${token}" } }

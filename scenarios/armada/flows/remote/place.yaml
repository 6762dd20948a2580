# The stacked fleet. `path` is the Carrier's.
params: { path: [] }
steps:
  - http:
      path: /armada/fleet
      headers: { Authorization: "Bearer ${token}" }
      json:
        user: ${remote}
        ships:
          - { coords: [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0]], paths: "${path}" }
          - { coords: [[0, 1], [1, 1], [2, 1], [3, 1]] }
          - { coords: [[0, 2], [1, 2], [2, 2]] }
          - { coords: [[0, 3], [1, 3], [2, 3]] }
          - { coords: [[0, 4], [1, 4]] }

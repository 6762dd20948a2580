name: Every save of Armada
tags: [H5, A18, saves]
boards: [jan]
settings: { seed: 7 }
steps:
  - use: ../armada/flows/remote/join.yaml
  - use: ../armada/flows/remote/place.yaml
  - use: ../armada/flows/open.yaml
  - name: a name is never lost with its session
    sweep:
      steps:
        - use: ../armada/flows/names/jan.yaml
        - wait-text: jan, you are in room 1.
      recovery:
        - use: ../armada/flows/open.yaml
        - repeat:
            until: { wait-text: Take turn, timeout: 1s }
            max: 1
            steps:
              - use: ../armada/flows/names/jan.yaml
              - use: ../armada/flows/dismiss.yaml
                with: { saying: "jan, you are in room 1." }
        - expect-sql: { query: "select name from seats", rows: [[ada], [jan]] }
  - keys: "#"
  - use: flows/in-the-room.yaml
    with:
      - { before: Five ships, after: Ship 1 of 5, steps: [use: ../armada/flows/start-placing.yaml] }
      - { before: Ship 1 of 5, after: Ship 2 of 5, steps: [{ use: ../armada/flows/place-ship.yaml, with: { x: 0, y: 0 } }] }
  - use: ../armada/flows/place-ship.yaml
    with: [{ x: 0, y: 1 }, { x: 0, y: 2 }, { x: 0, y: 3 }, { x: 0, y: 4 }]
  - use: flows/in-the-room.yaml
    with: { before: Round 1 is open, after: Round 1 is open, steps: [use: ../armada/flows/set-sail.yaml, wait-text: Round 1 is open] }
  - use: ../armada/flows/begin-first-round.yaml
  - use: flows/in-the-room.yaml
    with: { before: Round 1 is open, after: Round 1 is open, steps: [{ use: ../armada/flows/shoot.yaml, with: { at: ada, y: 0 } }] }
  - name: a turn that has been sent is paid for once
    sweep:
      steps: [use: ../armada/flows/send-turn.yaml]
      recovery:
        - use: ../armada/flows/take-turn.yaml
        - wait-text: Waiting for ada.
        - expect-sql: { query: "select money from users where name = 'jan'", rows: [[8]] }
  - keys: "# * 2 #"
  - sweep:
      steps: [keys: "#", wait-text: "What is your name?"]
      recovery:
        - use: ../armada/flows/open.yaml
        - name: a session that the server has ended leads to the question too
          repeat:
            until: { wait-text: "What is your name?", timeout: 1s }
            max: 1
            steps: [keys: "#"]

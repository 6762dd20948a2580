# The player's shot with the two buttons, and the computer's answer.
params: { right: 0, down: 0, result: , answer: Your grid }
steps:
  - wait-text: Your turn
  - use: steer.yaml
    with: { right: "${right}", down: "${down}" }
  - press: ok
  - wait-text: [Computer's grid, "${result}"]
  - wait-text: ${answer}

# A shot into open water, and the computer's answer.
params: { row: , column: , answer: }
steps:
  - use: shoot.yaml
    with: { row: "${row}", column: "${column}", result: "Row ${row}, column ${column}: miss" }
  - wait-text: [Your grid, "${answer}"]

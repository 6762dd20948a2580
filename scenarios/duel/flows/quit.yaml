# Gives up the seat, which leads back to an empty word.
steps:
  - keys: "*"
  - wait-text: Leave?
  - keys: "6 #"
  - wait-text: [Enter the magic word, 0/10]

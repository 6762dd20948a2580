params: { right: , down: }
steps:
  - press: { key: "6", times: "${right}" }
  - press: { key: "8", times: "${down}" }

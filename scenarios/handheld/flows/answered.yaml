# One press of a key, which takes 100 ms, and by then these texts are on the panel. Name one from
# the foot too, since that is drawn last.
params: { key: , by: }
steps:
  - keys: ${key}
  - expect-text: ${by}

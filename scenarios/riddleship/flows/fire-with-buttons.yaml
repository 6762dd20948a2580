# Moves the cursor with NEXT and fires with OK.
params: { right: 0, down: 0, news: }
steps:
  - use: ../../classic/flows/steer.yaml
    with: { right: "${right}", down: "${down}" }
  - press: ok
  - wait-text: ${news}

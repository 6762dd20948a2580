# The same as `recovered.yaml`, for a game that sends no request.
params: { seed: Seed 7 }
steps:
  - delay: 300ms
  - name: memory is to spare
    use: ../../handheld/flows/memory-to-spare.yaml
  - power: cycle
  - name: H5, it starts again
    use: ../../handheld/flows/open-settings.yaml
  - name: H5, what was saved is still there
    expect-text: ${seed}

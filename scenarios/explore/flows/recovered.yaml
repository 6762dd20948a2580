# Once the faults have stopped. Ends in the settings.
params: { seed: Seed 7 }
steps:
  - name: H6, every request gets through in the end
    expect-no-text:
      regex: 'Retrying|Joining (Wi-Fi\.|a room)|Fetching the|Sending your|Logging out|your seat\.\.|on (its|their) way'
    timeout: 30s
  - delay: 300ms
  - name: memory is to spare
    use: ../../handheld/flows/memory-to-spare.yaml
  - power: cycle
  - name: H5, it starts again
    use: ../../handheld/flows/open-settings.yaml
  - name: H5, what was saved is still there
    expect-text: ${seed}

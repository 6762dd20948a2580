# Once the faults have stopped. Ends in the settings.
params: { seed: Seed 7 }
steps:
  - name: H6, every request gets through in the end
    expect-no-text:
      regex: 'Retrying|Joining (Wi-Fi\.|a room)|Fetching the|Sending your|Logging out|your seat\.\.|on (its|their) way'
    timeout: 30s
  - { use: recovered-offline.yaml, with: { seed: "${seed}" } }

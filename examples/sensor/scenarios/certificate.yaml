name: The sensor tells nothing to a server with a bad certificate
steps:
  - repeat:
      for: fault
      in: [unknown-issuer, expired, wrong-name]
      steps:
        - network: { certificate: "${fault}" }
        - wait-serial: "cannot start TLS: InvalidCertificate"
  - expect-no-mqtt: { topic: "sensors/#" }
  - network: restore
  - use: flows/start.yaml
  - name: it takes no update from such a server either
    network: { certificate: wrong-name }
  - use: flows/install.yaml
  - wait-serial: "update failed: cannot start TLS: InvalidCertificate"
  - network: restore
  - wait-mqtt: { topic: sensors/000110/status, json: { state: online, version: 1.0.0 } }

name: A device whose session has ended asks for a name again
tags: [A1, A18]
boards: [jan]
steps:
  # A seeded server gives a name the same token each time, so this learns the device's.
  - use: flows/remote/join.yaml
    with: { player: jan }
  - use: flows/remote/log-out.yaml
  - use: flows/join.yaml

  - name: The session ends behind the device's back
    use: flows/remote/log-out.yaml
  - name: Take turn
    keys: "#"
  - wait-text: [Logged out, The server no longer knows you.]
  - snapshot-screen: logged-out
  - keys: "#"
  - use: flows/names/jan.yaml
  - wait-text: jan, you are in room 1.

# Every row's note, which its editor shows too: stuck keys can carry a run past one row between two looks.
steps:
  - name: not in the settings, which the recovery relies on
    expect-no-text:
      - Silences the music
      - The name of the Wi-Fi network
      - Empty for an open network
      - The game server's host and port
      - A number makes games repeat
      - Shows RiddleShip's hidden fleet

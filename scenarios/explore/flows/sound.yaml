# What holds on every screen and for every request, whatever has been pressed and whatever has failed.
steps:
  - name: H4, no cursor leaves its grid
    expect-no-text: { regex: '\b(At|Aim) (\d\d+,\d|\d,\d\d)|\b(Row|column) \d\d|\b[I-Z]\d+ layer|\b[A-H](9|\d\d) layer|layer (9|\d\d)\b|\b([A-J]1[1-9]|[K-Z]\d+)(:| was| sank)' }
  - name: H4, no name or word outgrows its ten letters
    expect-no-text: { regex: '\b(1[1-9]|[2-9]\d)/10\b' }
  - name: H5, flash takes every save
    expect-no-serial: { regex: '^flash: ' }
  - name: H6, the handheld understands every whole reply
    expect-no-text: Server reply unreadable
  - name: A17, the server understands every request, and never fails
    expect-no-reply: { regex: '"error":"(internal|malformed|not_found|method_not_allowed|too_large|rate_limited)"' }

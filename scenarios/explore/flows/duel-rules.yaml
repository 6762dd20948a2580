# Duel's rules, as the database and the replies must always show them.
steps:
  - name: D2, each seat has a fleet of six ships on the board
    expect-sql:
      query: >-
        select word, seat from duel_ships group by word, seat
        having count(*) != 6 or sum(length) != 10
          or max(x + iif(direction = 'across', length, 1)) > 8 or max(y + iif(direction = 'down', length, 1)) > 8
      rows: []
  - name: D5, the players fire in turn, on the board, and never twice at a cell
    expect-sql:
      query: >-
        select word, a.turn from duel_shots a join duel_shots b using (word, seat)
        where b.turn = a.turn + 1 or b.turn > a.turn and (a.x, a.y) = (b.x, b.y) or max(a.x, a.y) > 7
      rows: []
  - name: D7, the turn counter follows the shots, and is 0 without a pair
    expect-sql:
      query: >-
        select word, turn from duels d where turn !=
          (select count(*) from duel_shots where word = d.word) + (select count(*) = 2 from duelists where word = d.word)
      rows: []
  - name: D6, whoever has hit all ten cells has won, and nobody else
    expect-sql:
      query: >-
        select word, seat from duelists p join duels using (word) where (winner is p.seat) != (10 = (
          select count(*) from duel_shots s join duel_ships f using (word)
          where word = p.word and s.seat = p.seat and f.seat != p.seat
            and s.x - f.x between 0 and iif(direction = 'across', length - 1, 0)
            and s.y - f.y between 0 and iif(direction = 'down', length - 1, 0)))
      rows: []
  - name: D3, no ship is given away before the first hit
    expect-no-reply: { path: /duel/, regex: '"target":\[[^x\]]*\][^}]*"sunk":\[\{' }

# Armada's rules, as the database and the replies must always show them.
steps:
  - name: A2, a room has at most four players, and a player is in one game at a time
    expect-sql:
      query: >-
        select room from seats group by room having count(*) > 4
        union all select name from seats where status < 2 group by name having count(*) > 1
      rows: []
  - name: A3, a fleet is whole and on the board
    expect-sql:
      query: >-
        select room, name from ships group by room, name
        having count(*) != 5 or sum(length(segments)) != 17 or min(x) < 0 or min(y) < 0
          or max(x + iif(direction = 'across', length(segments), 1)) > 10
          or max(y + iif(direction = 'down', length(segments), 1)) > 10
      rows: []
  - name: A8, no two ships share a cell
    expect-sql:
      query: >-
        with afloat as (
          select *, x + iif(direction = 'across', length(segments), 1) as x2,
                    y + iif(direction = 'down', length(segments), 1) as y2
          from ships where health > 0)
        select room, name, a.ship, b.ship from afloat a join afloat b using (room, name)
        where a.ship < b.ship and a.x < b.x2 and b.x < a.x2 and a.y < b.y2 and b.y < a.y2
      rows: []
  # Only a turn that was aimed at somebody who has left can have been paid back.
  - name: A5 and A6, money is income and bounty less what the turns cost
    expect-sql:
      query: >-
        select name, money, due from (
          select name, money,
            10 + 5 * (r.round - 1) + 5 * score
              - (select total(cost) from turn_numbers t where (t.room, t.name) = (s.room, s.name)) as due,
            (select total(cost) from turn_numbers t where (t.room, t.name) = (s.room, s.name) and exists (
              select 1 from turn_updates m where (m.room, m.name, m.round) = (t.room, t.name, t.round)
                and m.target not in (select name from seats where room = s.room and status < 2))) as refund
          from seats s join users using (name, room) join rooms r on r.id = s.room where status < 2)
        where money not between due and due + refund
      rows: []
  - name: A7, no round is played without everybody's turn, and no turn is for a round to come
    expect-sql:
      query: >-
        select name, round from seats s join rooms r on r.id = s.room where status < 2 and
          (select count(*) from turn_numbers t where (t.room, t.name) = (s.room, s.name) and t.round < r.round) != r.round - 1
        union all select name, t.round from turn_numbers t join rooms r on r.id = t.room where t.round > r.round
      rows: []
  - name: A12, a room has at most one winner, and only once it is closed
    expect-sql:
      query: >-
        select id from rooms join seats on room = id group by id
        having sum(status = 3) > closed or closed and min(status) < 2
      rows: []
  - name: A11, a view tells of an opponent only the name, the own shots and what spies see
    expect-no-reply:
      path: /armada/view
      regex: '"opponents":\[\{[^}]*"(ships|at|coords|path|money)"'
  - name: A11, without a spy nothing is seen
    expect-no-reply: { path: /armada/view, regex: '"seen":\[[^@\]]*[#x~][^@\]]*\]' }

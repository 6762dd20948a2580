-- Two games under way, in the tables of version 1. Every later release must play them on, so this
-- file never changes.
PRAGMA application_id = 0x53484950;
PRAGMA user_version = 1;

INSERT INTO rooms VALUES (1, 2, 0, 0);
INSERT INTO users VALUES ('jan', 1, 13, 3, 'jan', NULL), ('ada', 1, 15, 0, 'ada', '12345678');
INSERT INTO seats VALUES (1, 'jan', 0, 0, 1, 0, NULL), (1, 'ada', 1, 1, 0, 0, 600000);
INSERT INTO ships VALUES
    (1, 'ada', 0, 0, 0, 'across', 'x####', 4, NULL, 0),
    (1, 'ada', 1, 0, 1, 'across', '####', 4, NULL, 0),
    (1, 'ada', 2, 0, 2, 'across', '###', 3, NULL, 0),
    (1, 'ada', 3, 0, 3, 'across', '###', 3, NULL, 0),
    (1, 'ada', 4, 0, 5, 'across', '##', 2, '[[0,4],[0,6]]', 1),
    (1, 'jan', 0, 0, 0, 'across', '#####', 5, NULL, 0),
    (1, 'jan', 1, 0, 1, 'across', '####', 4, NULL, 0),
    (1, 'jan', 2, 0, 2, 'across', '###', 3, NULL, 0),
    (1, 'jan', 3, 0, 3, 'across', '###', 3, NULL, 0),
    (1, 'jan', 4, 0, 5, 'across', '##', 2, '[[0,4],[0,6]]', 1);
INSERT INTO spies VALUES (1, 'jan', 'ada', 4, 0);
INSERT INTO turn_numbers VALUES (1, 'jan', 1, 5, 0), (1, 'ada', 1, 0, 0), (1, 'jan', 2, 2, 0);
INSERT INTO turn_updates VALUES
    (1, 'jan', 1, 0, 'SHOOT', 'ada', 0, 0, NULL, NULL),
    (1, 'jan', 1, 1, 'SPY', 'ada', 0, 5, NULL, NULL),
    (1, 'jan', 2, 0, 'SHOOT', 'ada', 1, 0, NULL, NULL);
INSERT INTO shoot_record VALUES (1, 1, 0, 'jan', 'ada', 0, 0, 1, 1);

INSERT INTO duels VALUES ('otter', 1, 2, NULL, 3600000);
INSERT INTO duelists VALUES ('otter', 0, 'first', NULL), ('otter', 1, 'second', '12345678');
INSERT INTO duel_ships VALUES
    ('otter', 0, 0, 0, 0, 'across', 3), ('otter', 1, 0, 0, 0, 'across', 3),
    ('otter', 0, 1, 0, 2, 'across', 2), ('otter', 1, 1, 0, 2, 'across', 2),
    ('otter', 0, 2, 0, 4, 'across', 2), ('otter', 1, 2, 0, 4, 'across', 2),
    ('otter', 0, 3, 0, 6, 'across', 1), ('otter', 1, 3, 0, 6, 'across', 1),
    ('otter', 0, 4, 2, 6, 'across', 1), ('otter', 1, 4, 2, 6, 'across', 1),
    ('otter', 0, 5, 4, 6, 'across', 1), ('otter', 1, 5, 4, 6, 'across', 1);
INSERT INTO duel_shots VALUES ('otter', 1, 0, 0, 0);

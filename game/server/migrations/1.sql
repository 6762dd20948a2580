-- A released migration never changes: to alter the tables, add the next one.

CREATE TABLE rooms (
    id     INTEGER PRIMARY KEY,
    round  INTEGER NOT NULL,
    closed INTEGER NOT NULL,
    vacant INTEGER NOT NULL  -- a new player may enter
) STRICT;
CREATE INDEX vacant_rooms ON rooms (id) WHERE vacant;

CREATE TABLE users (
    name     TEXT PRIMARY KEY,
    room     INTEGER REFERENCES rooms,  -- the latest one; NULL when logged out, as are the secrets
    money    INTEGER NOT NULL DEFAULT 0 CHECK (money >= 0),
    wins     INTEGER NOT NULL DEFAULT 0,
    token    TEXT UNIQUE,
    join_key TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX winners ON users (wins DESC, name) WHERE wins > 0;

CREATE TABLE seats (
    room        INTEGER NOT NULL REFERENCES rooms,
    name        TEXT NOT NULL REFERENCES users,
    seat        INTEGER NOT NULL,
    status      INTEGER NOT NULL,
    score       INTEGER NOT NULL,
    passes      INTEGER NOT NULL,
    deadline_ms INTEGER,
    PRIMARY KEY (room, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX deadlines ON seats (deadline_ms) WHERE deadline_ms IS NOT NULL;

CREATE TABLE ships (
    room      INTEGER NOT NULL,
    name      TEXT NOT NULL,
    ship      INTEGER NOT NULL,
    x         INTEGER NOT NULL,
    y         INTEGER NOT NULL,
    direction TEXT NOT NULL CHECK (direction IN ('across', 'down')),
    segments  TEXT NOT NULL,  -- one character each: # whole, x damaged
    health    INTEGER NOT NULL,
    path      TEXT,           -- two corners, as JSON
    progress  INTEGER NOT NULL,
    PRIMARY KEY (room, name, ship),
    FOREIGN KEY (room, name) REFERENCES seats ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE spies (
    room    INTEGER NOT NULL REFERENCES rooms,
    owner   TEXT NOT NULL,
    target  TEXT NOT NULL,
    ship    INTEGER NOT NULL,
    segment INTEGER NOT NULL,
    PRIMARY KEY (room, owner, target, ship, segment)
) STRICT, WITHOUT ROWID;

-- One row for each turn sent or passed.
CREATE TABLE turn_numbers (
    room   INTEGER NOT NULL,
    name   TEXT NOT NULL,
    round  INTEGER NOT NULL,
    cost   INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    PRIMARY KEY (room, name, round),
    FOREIGN KEY (room, name) REFERENCES seats ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- One row for each move of a turn.
CREATE TABLE turn_updates (
    room   INTEGER NOT NULL,
    name   TEXT NOT NULL,
    round  INTEGER NOT NULL,
    number INTEGER NOT NULL,
    type   TEXT NOT NULL CHECK (type IN ('SHOOT', 'SPY', 'MOVE', 'HALT', 'HEAL')),
    target TEXT,
    x      INTEGER,
    y      INTEGER,
    ship   INTEGER,
    points INTEGER,
    PRIMARY KEY (room, name, round, number),
    FOREIGN KEY (room, name, round) REFERENCES turn_numbers ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- One row for each shot that has landed.
CREATE TABLE shoot_record (
    room    INTEGER NOT NULL REFERENCES rooms,
    round   INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    shooter TEXT NOT NULL,
    target  TEXT NOT NULL,
    x       INTEGER NOT NULL,
    y       INTEGER NOT NULL,
    hit     INTEGER NOT NULL,
    paid    INTEGER NOT NULL,
    PRIMARY KEY (room, round, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE duels (
    word       TEXT PRIMARY KEY,
    game       INTEGER NOT NULL,
    turn       INTEGER NOT NULL,
    winner     INTEGER,  -- a seat
    expires_ms INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX expiries ON duels (expires_ms);

CREATE TABLE duelists (
    word     TEXT NOT NULL REFERENCES duels ON DELETE CASCADE,
    seat     INTEGER NOT NULL CHECK (seat IN (0, 1)),
    token    TEXT NOT NULL UNIQUE,
    join_key TEXT,
    PRIMARY KEY (word, seat)
) STRICT, WITHOUT ROWID;

CREATE TABLE duel_ships (
    word      TEXT NOT NULL REFERENCES duels ON DELETE CASCADE,
    seat      INTEGER NOT NULL,
    ship      INTEGER NOT NULL,
    x         INTEGER NOT NULL,
    y         INTEGER NOT NULL,
    direction TEXT NOT NULL CHECK (direction IN ('across', 'down')),
    length    INTEGER NOT NULL,
    PRIMARY KEY (word, seat, ship)
) STRICT, WITHOUT ROWID;

CREATE TABLE duel_shots (
    word TEXT NOT NULL REFERENCES duels ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    x    INTEGER NOT NULL,
    y    INTEGER NOT NULL,
    PRIMARY KEY (word, turn)
) STRICT, WITHOUT ROWID;

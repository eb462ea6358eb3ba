-- Times are milliseconds since 1970, UTC; 0 is unknown. docs/database.md describes each table.

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
INSERT INTO meta VALUES ('origin', lower(hex(randomblob(8))));

-- What imports write.

CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    client      TEXT NOT NULL,
    session     TEXT NOT NULL,
    title       TEXT NOT NULL,
    project     TEXT NOT NULL,
    started     INTEGER NOT NULL,
    ended       INTEGER NOT NULL,
    earliest    INTEGER NOT NULL, -- as started, but counting inherited requests
    delegations INTEGER NOT NULL
) STRICT;

CREATE TABLE ledgers (
    run      TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    claims   BLOB NOT NULL, -- the keys of its requests, packed
    detail   TEXT NOT NULL, -- JSON: windows, findings, defects, snapshots, warnings
    activity TEXT NOT NULL  -- JSON arrays: when each window worked, and what it wrote
) STRICT;

-- A row per request and item would make import and report several times slower.
CREATE TABLE request_batches (
    run       TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    n         INTEGER NOT NULL,
    window_id TEXT NOT NULL, -- empty for inherited requests
    requests  TEXT NOT NULL, -- JSON: an array per request
    PRIMARY KEY (run, n)
) STRICT;

CREATE TABLE files (
    path     TEXT PRIMARY KEY,
    size     INTEGER NOT NULL,
    mod_time INTEGER NOT NULL, -- nanoseconds
    head     TEXT NOT NULL,
    reader   INTEGER NOT NULL,
    run      TEXT NOT NULL     -- empty if the file holds none
) STRICT, WITHOUT ROWID;

-- What people enter.

CREATE TABLE owners (
    run  TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    user TEXT NOT NULL,
    at   INTEGER NOT NULL -- 0 if it is only the importing account
) STRICT;

CREATE TABLE labels (
    run            TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    first_turn     INTEGER NOT NULL,
    last_turn      INTEGER NOT NULL,
    experiment     TEXT NOT NULL,
    task           TEXT NOT NULL,
    arm            TEXT NOT NULL,
    never_accepted INTEGER NOT NULL,
    at             INTEGER NOT NULL,
    PRIMARY KEY (run, first_turn)
) STRICT;

CREATE TABLE judgments (
    run       TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    subject   TEXT NOT NULL,
    key       TEXT NOT NULL,
    origin    TEXT NOT NULL,
    status    TEXT NOT NULL,
    text      TEXT NOT NULL,
    citation  TEXT NOT NULL,
    added     INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    judge     TEXT NOT NULL,
    at        INTEGER NOT NULL,
    overrules INTEGER NOT NULL,
    PRIMARY KEY (run, subject, key, origin)
) STRICT;

CREATE TABLE sheets (
    id   TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    path TEXT NOT NULL, -- empty if it came from another database
    at   INTEGER NOT NULL
) STRICT;

CREATE TABLE sheet_rows (
    sheet          TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    line           INTEGER NOT NULL,
    experiment     TEXT NOT NULL,
    task           TEXT NOT NULL,
    arm            TEXT NOT NULL,
    never_accepted INTEGER NOT NULL,
    elapsed_s      REAL,
    tokens         REAL,
    cost_usd       REAL,
    accepted       REAL,
    rejected       REAL,
    defects        REAL,
    PRIMARY KEY (sheet, line)
) STRICT;

CREATE TABLE removed (run TEXT PRIMARY KEY) STRICT;

-- Views that unpack the ledgers, for people who write their own queries.

CREATE VIEW windows AS
SELECT run, w.value ->> 'id' AS id, w.value ->> 'parent' AS parent, w.value ->> 'kind' AS kind, w.value ->> 'role' AS role,
       w.value ->> 'coverage' AS coverage, w.value ->> 'call_id' AS call_id, w.value ->> 'turn' AS turn
FROM ledgers, json_each(detail, '$.windows') AS w;

CREATE VIEW requests AS
SELECT run, window_id, r.value ->> 0 AS key, r.value ->> 1 AS time, r.value ->> 2 AS turn, r.value ->> 3 AS model,
       r.value ->> 4 AS meter, r.value ->> 5 AS input, r.value ->> 6 AS cache_write, r.value ->> 7 AS cache_write_1h,
       r.value ->> 8 AS cache_read, r.value ->> 9 AS output
FROM request_batches, json_each(request_batches.requests) AS r;

CREATE VIEW items AS
SELECT run, window_id, r.value ->> 0 AS request, part.key = 11 AS in_reply, i.value ->> 0 AS kind, i.value ->> 1 AS raw_tokens,
       i.value ->> 2 AS lines, i.value ->> 3 AS tool, i.value ->> 4 AS call_id, i.value ->> 6 AS label, i.value ->> '$[7][0]' AS file
FROM request_batches, json_each(request_batches.requests) AS r, json_each(r.value) AS part, json_each(part.value) AS i
WHERE part.key IN (10, 11);

CREATE VIEW turns AS
SELECT run, turn, min(time) AS first_request, max(time) AS last_request, count(*) AS requests
FROM requests WHERE window_id != '' GROUP BY run, turn;

CREATE VIEW findings AS
SELECT run, f.value ->> 'key' AS key, f.value ->> '$.mentions[0].window' AS window_id, f.value ->> 'severity' AS severity,
       f.value ->> 'text' AS text, f.value -> 'citations' AS citations
FROM ledgers, json_each(detail, '$.findings') AS f;

CREATE VIEW defects AS
SELECT run, d.value ->> 'key' AS key, d.value ->> 'kind' AS kind, d.value ->> 'path' AS path, d.value ->> 'time' AS time,
       d.value ->> 'by' AS window_id, d.value ->> 'victim' AS victim_window_id
FROM ledgers, json_each(detail, '$.defects') AS d;

-- Any change here needs a new store version, and a way up from the old one.

-- One row. The generation rises with each load, and each apply that changes
-- something.
CREATE TABLE state (
    generation INTEGER NOT NULL,
    loaded_at  TEXT -- RFC 3339; NULL before the first load
);
INSERT INTO state VALUES (0, NULL);

-- One row, of JSON. It is apart from state so that a load need not rewrite it.
CREATE TABLE definitions (
    applied TEXT NOT NULL, -- semantic.Definitions
    waivers TEXT NOT NULL  -- the floor categories that each forced override gave up
);
INSERT INTO definitions VALUES ('{}', '{}');

-- The lines of the stream, in order. After them, under the kind 'shelved', come
-- tables that have left the stream and whose descriptions were paid for.
CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL, -- 'source', 'table', 'query', 'other' or 'shelved'
    line     BLOB NOT NULL
);

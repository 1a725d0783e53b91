-- This is the oldest schema that a release has written.
--
-- The guard and padding columns hold zeros that keep the columns between them
-- out of b-tree pages; sqlite_layout.go says why.

-- +goose Up
CREATE TABLE encryption (
    key_check  BLOB NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    secrets    BLOB
) STRICT;

-- An erased account keeps its row, emptied, so that other processes learn of it.
CREATE TABLE accounts (
    id       INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL UNIQUE,
    guard    BLOB,
    head     BLOB,
    profile  BLOB,
    padding  BLOB
) STRICT;

-- A hash table from the keyed hash of a name to its account's id. A bucket is
-- numbered by the start of its range of hashes, so that it can split.
CREATE TABLE directory (
    bucket  INTEGER PRIMARY KEY,
    guard   BLOB,
    entries BLOB,
    padding BLOB
) STRICT;

-- Found through the directory, as accounts are.
CREATE TABLE dossiers (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    used    INTEGER NOT NULL DEFAULT 0 -- in days since 1970
) STRICT;

CREATE TABLE records (
    id      INTEGER PRIMARY KEY,
    dossier INTEGER NOT NULL,
    kind    INTEGER NOT NULL,
    guard   BLOB,
    body    BLOB,
    padding BLOB
) STRICT;
CREATE INDEX records_by_dossier ON records (dossier, kind);
CREATE INDEX records_by_kind ON records (kind);

-- Apart from the records, so that a new time does not rewrite the body.
CREATE TABLE schedule (
    record INTEGER PRIMARY KEY,
    kind   INTEGER NOT NULL,
    due    INTEGER NOT NULL
) STRICT;
CREATE INDEX schedule_by_due ON schedule (kind, due);

CREATE TABLE last_id (id INTEGER NOT NULL) STRICT;
INSERT INTO last_id VALUES (0);

CREATE TABLE counts (
    day  INTEGER NOT NULL,
    name TEXT NOT NULL,
    n    INTEGER NOT NULL,
    PRIMARY KEY (day, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE api_keys (
    id      TEXT NOT NULL PRIMARY KEY,
    digest  BLOB NOT NULL UNIQUE,
    label   TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;

CREATE TABLE log (
    time   INTEGER NOT NULL,
    id     INTEGER NOT NULL,
    action TEXT NOT NULL,
    body   BLOB NOT NULL,
    PRIMARY KEY (time, id)
) STRICT, WITHOUT ROWID;

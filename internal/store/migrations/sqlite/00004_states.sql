-- +goose Up
ALTER TABLE dossiers RENAME TO states;
ALTER TABLE records RENAME dossier TO state;
DROP INDEX records_by_dossier;
CREATE INDEX records_by_state ON records (state, kind);

-- Set once the name is found to have an account, so that the daily search for
-- names without one need not look at it again.
ALTER TABLE states ADD enrolled INTEGER NOT NULL DEFAULT false;
CREATE INDEX unenrolled_states ON states (id) WHERE NOT enrolled;

-- The history's rows are too many to pad. Each is sealed with a secret from one of
-- its state's records, so the stray copies that erasure leaves can never be opened.
CREATE TABLE events (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    state   INTEGER NOT NULL,
    session INTEGER NOT NULL,
    time    INTEGER NOT NULL, -- in Unix milliseconds
    tags    INTEGER NOT NULL,
    body    BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_state ON events (state);

CREATE TABLE summaries (
    session INTEGER PRIMARY KEY,
    state   INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    tags    INTEGER NOT NULL,
    body    BLOB NOT NULL
) STRICT;
CREATE INDEX summaries_by_state ON summaries (state, time);
CREATE INDEX summaries_by_time ON summaries (time, session, tags);
CREATE INDEX notable_summaries ON summaries (time, session, tags) WHERE tags & 1 != 0;
CREATE INDEX summaries_by_class ON summaries (tags >> 24, time) WHERE tags >> 24 != 0;

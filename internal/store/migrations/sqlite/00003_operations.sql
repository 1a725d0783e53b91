-- +goose Up
ALTER TABLE encryption ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE encryption ADD COLUMN secrets BLOB;

-- In days since 1970.
ALTER TABLE dossiers ADD COLUMN used INTEGER NOT NULL DEFAULT 0;
UPDATE dossiers SET used = unixepoch() / 86400;

-- A bucket is numbered by the start of its range of hashes, so that it can split.
UPDATE directory SET bucket = bucket << 48;

CREATE TABLE log (
    time   INTEGER NOT NULL,
    id     INTEGER NOT NULL,
    action TEXT NOT NULL,
    body   BLOB NOT NULL,
    PRIMARY KEY (time, id)
) STRICT, WITHOUT ROWID;

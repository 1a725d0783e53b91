-- Rows are found by a lookup, which is the keyed hash of an account's name, or
-- by the ID in a session's token. No foreign key or unique index spans accounts,
-- so the tables can be sharded.

-- +goose Up
CREATE TABLE tactus_encryption (
    one        boolean PRIMARY KEY DEFAULT true CHECK (one),
    generation bigint NOT NULL,
    key_check  bytea NOT NULL,
    secrets    bytea NOT NULL
);

-- It numbers both accounts and their revisions.
CREATE SEQUENCE tactus_revisions;

CREATE TABLE tactus_accounts (
    lookup   bytea PRIMARY KEY,
    id       bigint NOT NULL,
    revision bigint NOT NULL,
    head     bytea NOT NULL,
    profile  bytea NOT NULL
) WITH (toast_tuple_target = 4080);
-- Ciphertext does not compress. Filling the search index reads only heads, so they stay in their rows.
ALTER TABLE tactus_accounts ALTER head SET STORAGE MAIN, ALTER profile SET STORAGE EXTERNAL;
CREATE INDEX ON tactus_accounts (revision);

-- How other processes learn that an account is gone.
CREATE TABLE tactus_erased (
    revision bigint PRIMARY KEY,
    id       bigint NOT NULL
);

-- A row here is also the lock on all that is kept under a name. One whose id is
-- zero exists only for that, and only inside a transaction.
CREATE TABLE tactus_dossiers (
    lookup  bytea PRIMARY KEY,
    id      bigint NOT NULL DEFAULT 0,
    version bigint NOT NULL DEFAULT 0,
    used    bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX ON tactus_dossiers (id) WHERE id != 0;

-- A body is cheapest to rewrite when it is stored inline, but a row of over half a
-- page would waste the rest of that page, so larger bodies go to TOAST.
CREATE TABLE tactus_records (
    id      bigint PRIMARY KEY,
    dossier bigint NOT NULL,
    due     bigint,
    kind    integer NOT NULL,
    body    bytea NOT NULL
) WITH (toast_tuple_target = 4080);
ALTER TABLE tactus_records ALTER body SET STORAGE EXTERNAL;
CREATE INDEX ON tactus_records (dossier);
-- Every row has kind > 0. The condition stops the planner from choosing this index
-- for a query by ID alone, as it might while it believes the table to be empty.
CREATE INDEX ON tactus_records (kind, id) WHERE kind > 0;
CREATE INDEX ON tactus_records (kind, due) WHERE due IS NOT NULL;

CREATE TABLE tactus_last_id (id bigint NOT NULL);
INSERT INTO tactus_last_id VALUES (0);

-- A count is split over slots, so that replicas seldom wait for the same row.
CREATE TABLE tactus_counts (
    day  bigint NOT NULL,
    name text NOT NULL,
    slot integer NOT NULL,
    n    bigint NOT NULL,
    PRIMARY KEY (day, name, slot)
);

CREATE TABLE tactus_api_keys (
    digest  bytea PRIMARY KEY,
    id      text NOT NULL,
    label   text NOT NULL,
    created bigint NOT NULL,
    n       bigint GENERATED ALWAYS AS IDENTITY
);

CREATE TABLE tactus_log (
    time   bigint NOT NULL,
    id     bigint NOT NULL,
    action text NOT NULL,
    body   bytea NOT NULL,
    PRIMARY KEY (time, id)
);

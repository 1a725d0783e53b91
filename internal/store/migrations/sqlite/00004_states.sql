-- +goose Up
ALTER TABLE dossiers RENAME TO states;
ALTER TABLE records RENAME dossier TO state;
DROP INDEX records_by_dossier;
CREATE INDEX records_by_state ON records (state, kind);

-- Set once the name is found to have an account, so that the daily search for
-- names without one need not look at it again.
ALTER TABLE states ADD enrolled INTEGER NOT NULL DEFAULT false;
CREATE INDEX unenrolled_states ON states (id) WHERE NOT enrolled;

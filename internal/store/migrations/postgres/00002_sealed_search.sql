-- +goose Up

-- The first release also made these, for a search inside the database. Its vectors
-- could be read without the key.
DROP TABLE IF EXISTS tactus_vectors;
ALTER TABLE tactus_accounts DROP COLUMN IF EXISTS model;

ALTER TABLE tactus_dossiers RENAME TO tactus_states;
ALTER TABLE tactus_records RENAME dossier TO state;
ALTER INDEX tactus_dossiers_pkey RENAME TO tactus_states_pkey;
ALTER INDEX tactus_dossiers_id_idx RENAME TO tactus_states_id_idx;
ALTER INDEX tactus_records_dossier_idx RENAME TO tactus_records_state_idx;

-- Set once the name is found to have an account, so that the daily search for
-- names without one need not look at it again.
ALTER TABLE tactus_states ADD enrolled boolean NOT NULL DEFAULT false;
CREATE INDEX tactus_states_unenrolled ON tactus_states (id) WHERE NOT enrolled;

package store

import (
	"context"
	"crypto/sha256"
	"time"
)

// An APIKey describes a backend's key. The key itself is never stored.
type APIKey struct {
	ID      string    `json:"id"`
	Label   string    `json:"label"`
	Created time.Time `json:"created_at"`
}

// AddKey stores a keyed hash of secret.
func (s *Store) AddKey(ctx context.Context, key APIKey, secret string) error {
	return s.write(ctx, nil, func(tx transaction, k *keyring) error {
		if err := addKey(ctx, tx, keyRow{key.ID, key.Label, k.keyDigest(secret), key.Created.Unix()}); err != nil {
			return err
		}
		return s.audit(ctx, tx, k, KeyCreated, key.ID)
	})
}

// addKey does nothing if the key is there.
func addKey(ctx context.Context, tx transaction, key keyRow) error {
	return tx.exec(ctx, `INSERT INTO tactus_api_keys (id, digest, label, created) VALUES ($1, $2, $3, $4) ON CONFLICT (digest) DO NOTHING`,
		key.ID, key.Digest, key.Label, key.Created)
}

// HasKey reports whether secret was added and has not been revoked.
func (s *Store) HasKey(ctx context.Context, secret string) (bool, error) {
	return search(ctx, s, func(k *keyring) (bool, bool, error) {
		found, err := queryOne(ctx, s.backend, oneColumn[bool], `SELECT EXISTS (SELECT 1 FROM tactus_api_keys WHERE digest = $1)`, k.keyDigest(secret))
		return found, found, err
	})
}

// Keys returns the keys in use, oldest first.
func (s *Store) Keys(ctx context.Context) ([]APIKey, error) {
	rows, err := s.backend.apiKeys(ctx)
	keys := make([]APIKey, len(rows))
	for i, r := range rows {
		keys[i] = APIKey{r.ID, r.Label, time.Unix(r.Created, 0).UTC()}
	}
	return keys, err
}

// RevokeKey forgets a key, or returns [ErrNotFound].
func (s *Store) RevokeKey(ctx context.Context, id string) error {
	return s.write(ctx, nil, func(tx transaction, k *keyring) error {
		if err := deleteKey(ctx, tx, id); err != nil {
			return err
		}
		return s.audit(ctx, tx, k, KeyRevoked, id)
	})
}

func deleteKey(ctx context.Context, tx transaction, id string) error {
	_, err := queryOne(ctx, tx, oneColumn[string], `DELETE FROM tactus_api_keys WHERE id = $1 RETURNING id`, id)
	return orNotFound(err)
}

// keyDigest is keyed, so that writing to the database is not enough to add a key.
func (k *keyring) keyDigest(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return k.secrets.derive("api key " + string(hash[:])).bytes()
}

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
		if err := tx.addKey(ctx, keyRow{key.ID, key.Label, k.keyDigest(secret), key.Created.Unix()}); err != nil {
			return err
		}
		return s.audit(ctx, tx, k, KeyCreated, key.ID)
	})
}

// HasKey reports whether secret was added and has not been revoked.
func (s *Store) HasKey(ctx context.Context, secret string) (bool, error) {
	return s.backend.hasKey(ctx, s.keys.Load().keyDigest(secret))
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
		if err := tx.deleteKey(ctx, id); err != nil {
			return err
		}
		return s.audit(ctx, tx, k, KeyRevoked, id)
	})
}

// keyDigest is keyed, so that writing to the database is not enough to add a key.
func (k *keyring) keyDigest(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return k.identity.derive("api key " + string(hash[:]))
}

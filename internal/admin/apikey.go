package admin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

// A key's secret is written tactus_ID_RANDOM.
const secretPrefix, secretSeparator = "tactus_", "_"

const maxLabelBytes = 256

// CreateAPIKey makes a key with some scopes, or with all if none is given. Only its
// hash is stored, so the secret cannot be shown again.
func (s *Service) CreateAPIKey(ctx context.Context, label string, scopes ...Scope) (key store.APIKey, secret string, err error) {
	if len(label) > maxLabelBytes {
		return store.APIKey{}, "", fmt.Errorf("the label is longer than %d bytes", maxLabelBytes)
	}
	id, err := withScopes(strings.ToLower(rand.Text()[:8]), scopes)
	if err != nil {
		return store.APIKey{}, "", err
	}
	key = store.APIKey{ID: id, Label: label, Created: s.Accounts.Now().UTC().Truncate(time.Second)}
	secret = secretPrefix + key.ID + secretSeparator + rand.Text()
	if err := s.Store.AddKey(ctx, key, secret); err != nil {
		return store.APIKey{}, "", err
	}
	return key, secret, nil
}

// RevokeAPIKey stops a key from working.
func (s *Service) RevokeAPIKey(ctx context.Context, id string) error {
	err := s.Store.RevokeKey(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("there is no key %q", id)
	}
	return err
}

// CheckAPIKey reports whether secret is that of a key in use, and returns the key's ID.
func (s *Service) CheckAPIKey(ctx context.Context, secret string) (id string, valid bool, err error) {
	if valid, err = s.Store.HasKey(ctx, secret); !valid || err != nil {
		return "", false, err
	}
	id, _, _ = strings.Cut(strings.TrimPrefix(secret, secretPrefix), secretSeparator)
	return id, true, nil
}

package admin

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/store"
)

// A consoleSession is the stored form of a sign-in to the console.
type consoleSession struct {
	TokenHash []byte    `json:"token_hash"`
	Identity  string    `json:"note"`
	Expires   time.Time `json:"until"`
}

// StartConsoleSession returns the token of a new session. The identity, which
// must not be empty, is the console's own record of who signed in.
func (s *Service) StartConsoleSession(ctx context.Context, identity string, lifetime time.Duration) (token string, _ error) {
	id, err := s.Store.NewID(ctx)
	if err != nil {
		return "", err
	}
	token, expires := s.Store.NewHandle(id), s.Accounts.Now().Add(lifetime)
	data, err := json.Marshal(consoleSession{account.HashToken(token), identity, expires})
	if err != nil {
		return "", err
	}
	return token, s.Store.PutConsoleSession(ctx, id, data, expires)
}

// ConsoleIdentity returns the identity that a token's session was started with.
// It is empty if the token is wrong, or the session has expired or ended.
func (s *Service) ConsoleIdentity(ctx context.Context, token string) (string, error) {
	r, err := s.Store.Record(ctx, store.ConsoleSession, s.Store.Locate(ctx, token))
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var session consoleSession
	if err := json.Unmarshal(r.Data, &session); err != nil {
		return "", err
	}
	if subtle.ConstantTimeCompare(session.TokenHash, account.HashToken(token)) == 0 || !s.Accounts.Now().Before(session.Expires) {
		return "", nil
	}
	return session.Identity, nil
}

// EndConsoleSession ends a token's session, if it has one.
func (s *Service) EndConsoleSession(ctx context.Context, token string) error {
	if identity, err := s.ConsoleIdentity(ctx, token); identity == "" {
		return err
	}
	return s.Store.Discard(ctx, s.Store.Locate(ctx, token))
}

// Sweep deletes the console sessions that have expired.
func (s *Service) Sweep(ctx context.Context) error {
	return s.Store.EachDue(ctx, store.ConsoleSession, s.Accounts.Now(), func(r store.Record) error { return s.Store.Discard(ctx, r.ID) })
}

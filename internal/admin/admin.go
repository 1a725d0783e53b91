// Package admin has what only the service and the command use: API keys, console
// sessions, the webhook outbox, presses with keys, and the way to an engine's
// store for backups and the audit log. None of it is in the public API.
package admin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// A Service is safe for concurrent use. It keeps nothing in memory, so every
// process that shares its store sees a change at once.
type Service struct {
	Store    *store.Store
	Accounts *account.Service
}

// StoreOptions checks where a store is, and parses its keys.
func StoreOptions(dir, database, key, newKey string) (o store.Options, err error) {
	if (dir == "") == (database == "") {
		return o, errors.New("the store needs either a directory or a database")
	}
	o = store.Options{Dir: dir, Database: database}
	if o.Key, err = store.ParseKey(key); err != nil {
		return o, err
	}
	if o.NewKey, err = store.ParseKey(newKey); err != nil {
		return o, fmt.Errorf("the new key: %w", err)
	}
	return o, nil
}

// CountSessions returns how many of the sessions that started on one UTC day have each mark.
func (s *Service) CountSessions(ctx context.Context, day time.Time) (map[history.Mark]int, error) {
	stored, err := s.Store.Counts(ctx, day, day)
	counts := map[history.Mark]int{}
	for _, m := range history.AllMarks.List() {
		if n := stored[account.CountOf(m)]; n > 0 {
			counts[m] = n
		}
	}
	return counts, err
}

// Secret returns 32 bytes for some purpose of the caller's. They are the same in
// every process that shares the store, and after a rotation of its key.
func (s *Service) Secret(purpose string) []byte { return s.Store.Secret("caller " + purpose) }

// A Holder is embedded in the public engine, so that [Of] can find the engine's
// service without the engine having an exported method for it.
type Holder struct{ held *Service }

func (h Holder) service() *Service { return h.held }

// Hold returns a holder of the service of some accounts.
func Hold(accounts *account.Service) Holder { return Holder{&Service{accounts.Store, accounts}} }

// Of returns the service of an engine.
func Of(engine interface{ service() *Service }) *Service { return engine.service() }

// Package admin keeps what the service stores besides accounts: API keys,
// console sessions and the webhook outbox. None of it is in the public API.
package admin

import (
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

// A Service is safe for concurrent use. It keeps nothing in memory, so every
// process that shares its store sees a change at once.
type Service struct {
	store *store.Store
	now   func() time.Time
}

// New returns the service of a store.
func New(s *store.Store, now func() time.Time) *Service { return &Service{s, now} }

// Secret returns 32 bytes for some purpose of the caller's. They are the same in
// every process that shares the store, and after a rotation of its key.
func (s *Service) Secret(purpose string) []byte { return s.store.Secret("caller " + purpose) }

// A Holder is embedded in the public engine, so that [Of] can find the engine's
// service without the engine having an exported method for it.
type Holder struct{ held *Service }

func (h Holder) service() *Service { return h.held }

// Hold returns a holder of s.
func Hold(s *Service) Holder { return Holder{s} }

// Of returns the service of an engine.
func Of(engine interface{ service() *Service }) *Service { return engine.service() }

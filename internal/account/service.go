// Package account runs every operation on an account as a transaction: enrolling,
// verifying, searching and its live sessions. It knows input only through package
// evidence. Package tactus documents what each operation promises.
package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/account/search"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// ErrNoSession is returned for an ID or a token that leads to no live session.
var ErrNoSession = errors.New("no such session; it may have ended or expired")

// ErrInvalid is returned for a name or some input that cannot be accepted.
var ErrInvalid = errors.New("invalid input")

// Config sets up a [Service].
type Config struct {
	Store    *store.Store
	Channels evidence.Channels
	Unfitted evidence.Channels // another set, in which no fit is ever put to use
	Policy   session.Policy
	Log      *slog.Logger
	Now      func() time.Time

	// Model names the models of the channels, and Width is that of their search vectors.
	Model string
	Width int

	// Observe says that the site is told to allow, whatever is recommended.
	Observe bool

	// Message makes the record that is queued for each event of the types in Notify.
	Notify  []history.Type
	Message func(id store.ID, previous decide.Verdict, s Status, e history.Event) (store.Record, error)

	// About names the account in an error, if there is one.
	About func(account string, err error) error
}

// A Service is safe for concurrent use, and several processes may share its store.
type Service struct {
	Config
	Search *search.Index
	states stateCache

	loadingFit sync.Mutex
	duplicates latestSearch
}

// New returns the service of a store.
func New(cfg Config) *Service {
	s := &Service{Config: cfg, states: stateCache{entries: map[string]*cacheEntry{}, accounts: map[store.ID]string{}}}
	s.Search = search.New(s.Store, search.Vectors{
		Key: s.cacheKey(), Width: s.Width,
		Of: func(cache []byte) [][]byte {
			t, _ := s.parseTemplate(cache) // A damaged cache gives no vectors.
			return t.Directions()
		},
		Rebuild: func(a store.Account) (store.Cache, error) {
			p, err := s.parseProfile(a)
			if err != nil {
				return store.Cache{}, err
			}
			return s.cache(p, p.Template()), nil
		},
	})
	return s
}

// now is as precise as stored times are, so that a restart changes no answer.
func (s *Service) now() time.Time { return s.Now().Truncate(time.Millisecond).UTC() }

func (s *Service) cacheKey() string { return profile.CacheVersion + s.Model }

func (s *Service) cache(p *profile.Profile, t profile.Template) store.Cache {
	return store.Cache{Model: s.cacheKey(), Vectors: p.Cache(s.Channels, t)}
}

func (s *Service) parseTemplate(cache []byte) (profile.Template, error) {
	_, template := profile.SplitCache(cache)
	return profile.ParseTemplate(s.Channels, template)
}

func (s *Service) parseProfile(a store.Account) (*profile.Profile, error) {
	p, err := profile.Parse(s.Channels, a.Profile)
	if t, ok := s.cachedTemplate(a); ok && err == nil {
		p.Reuse(t)
	}
	return p, s.About(a.Name, err)
}

func (s *Service) cachedTemplate(a store.Account) (_ profile.Template, ok bool) {
	if a.Cache.Model != s.cacheKey() {
		return nil, false
	}
	t, err := s.parseTemplate(a.Cache.Vectors)
	return t, err == nil
}

// template returns an account's template for some probes, or with nil for any.
func (s *Service) template(a store.Account, probes []profile.Probe) (profile.Template, error) {
	if t, ok := s.cachedTemplate(a); ok && t.CanWeigh(probes) {
		return t, nil
	}
	p, err := s.parseProfile(a)
	if err != nil {
		return nil, err
	}
	return p.Template(), nil
}

// load returns a stored account, with all that its trusted sessions have had.
func (s *Service) load(ctx context.Context, name string) (store.Account, error) {
	if err := s.flush(ctx, name); err != nil {
		return store.Account{}, err
	}
	a, err := s.Store.Get(ctx, name)
	return a, s.About(name, err)
}

// A KindError is one of the errors that callers tell apart, with a message of its own.
type KindError struct{ Err, Kind error }

func (e KindError) Error() string { return e.Err.Error() }

// Is reports whether target is the error's kind.
func (e KindError) Is(target error) bool { return target == e.Kind }

func notFound(format string, args ...any) error {
	return KindError{fmt.Errorf(format, args...), store.ErrNotFound}
}

// Package tactus tells whether the person typing is an account's owner, and
// whether the device is theirs, from when keys go down and up.
//
// [Open] an [Engine], [Engine.Enroll] typing that is known to be the owner's,
// and [Engine.Verify] later typing against it, or follow a visit as it goes on
// with [Engine.StartSession]. A [Model] alone can compare two
// pieces of typing with no store. Package
// [github.com/tactus-auth/tactus/timeline] makes the input from raw times.
package tactus

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/account/search"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
)

// Errors that callers can tell apart with [errors.Is].
var (
	ErrNotFound   = store.ErrNotFound   // there is no such account
	ErrNoStore    = store.ErrNoStore    // Config.MustExist is set, and there is no store
	ErrMissingKey = store.ErrMissingKey // the store or backup needs an encryption key
	ErrWrongKey   = store.ErrWrongKey   // it needs another
	ErrDamaged    = store.ErrDamaged    // a row of the store does not decrypt

	// ErrUnavailable marks a failure of the database, from which an engine recovers
	// by itself. A change that gives it may or may not have been stored.
	ErrUnavailable = store.ErrUnavailable

	// ErrInvalid marks an account name or typing that cannot be accepted.
	ErrInvalid = errors.New("invalid input")
)

// An Engine enrols people and judges their typing. It is safe for concurrent
// use, and several processes may share one store.
type Engine struct {
	adminHolder
	model    *Model
	store    *store.Store
	policy   Policy
	now      func() time.Time
	search   *search.Index
	dossiers dossierCache
}

type adminHolder = admin.Holder

// Open opens the store that cfg names, making it first if there is none.
func Open(ctx context.Context, cfg Config) (_ *Engine, err error) {
	options, err := cfg.storeOptions()
	if err != nil {
		return nil, err
	}
	e := &Engine{model: cfg.Model, now: cfg.Now}
	e.dossiers.slots, e.dossiers.accounts = map[string]*dossierSlot{}, map[store.ID]string{}
	if e.now == nil {
		e.now = time.Now
	}
	if e.policy, err = cfg.Policy.withDefaults(); err != nil {
		return nil, err
	}
	if e.model == nil {
		if e.model, err = LoadModel(DefaultModel); err != nil {
			return nil, err
		}
	}
	if err := e.model.inner.Calibration.Check(); err != nil {
		return nil, err
	}
	if e.store, err = store.Open(ctx, options); err != nil {
		return nil, err
	}
	_, _, width := e.model.inner.Dimensions()
	key := profile.CacheKey(e.model.inner)
	e.search = search.New(e.store, search.Vectors{
		Key: key, Width: width,
		Of: func(cache []byte) [][]float32 { return profile.CachedVectors(key, cache) },
		Rebuild: func(a store.Account) (store.Cache, error) {
			template, err := e.template(a)
			return e.cache(template), err
		},
	})
	e.adminHolder = admin.Hold(admin.New(e.store, e.now))
	return e, nil
}

// Now returns the time by the engine's clock.
func (e *Engine) Now() time.Time { return e.now() }

// Ready returns [ErrUnavailable] unless the store is taking writes. It also
// makes the engine follow a restore by another process, so a service should call
// it every few seconds.
func (e *Engine) Ready(ctx context.Context) error { return e.store.Writable(ctx) }

// Close releases the store.
func (e *Engine) Close() error { return e.store.Close() }

// maxNameBytes is above the longest possible e-mail address.
const maxNameBytes = 256

func checkName(account string) error {
	switch {
	case account == "":
		return invalid("the account name is empty")
	case account == "/":
		return invalid("the account name is a lone slash, which the path of a URL cannot hold")
	case len(account) > maxNameBytes:
		return invalid("the account name is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(account):
		return invalid("the account name %q is not UTF-8", account)
	}
	for _, r := range account {
		if unicode.IsControl(r) {
			return invalid("the account name %q has a control character", account)
		}
	}
	return nil
}

// A kindError is one of the package's errors, with a message of its own.
type kindError struct {
	error
	kind error
}

func (e kindError) Is(target error) bool { return target == e.kind }

func invalid(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ErrInvalid}
}

func (e *Engine) load(ctx context.Context, account string) (store.Account, error) {
	stored, err := e.store.Get(ctx, account)
	return stored, aboutAccount(account, err)
}

// An AccountError names the account that an error is about. Err leaves the name
// out, for logs.
type AccountError struct {
	Account string
	Err     error
}

func (e *AccountError) Error() string { return fmt.Sprintf("account %q: %v", e.Account, e.Err) }
func (e *AccountError) Unwrap() error { return e.Err }

func aboutAccount(account string, err error) error {
	if err == nil {
		return nil
	}
	return &AccountError{account, err}
}

// template returns the account as the engine's model sees it.
func (e *Engine) template(stored store.Account) (profile.Template, error) {
	if stored.Cache.Model == profile.CacheKey(e.model.inner) {
		if t, err := profile.ParseTemplate(e.model.inner, stored.Cache.Vectors); err != nil || t.Complete() {
			return t, err
		}
	}
	p, err := profile.Parse(stored.Profile)
	if err != nil {
		return profile.Template{}, aboutAccount(stored.Name, err)
	}
	return p.Template(e.model.inner), nil
}

func (e *Engine) cache(t profile.Template) store.Cache {
	return store.Cache{Model: profile.CacheKey(e.model.inner), Vectors: t.Bytes()}
}

// editProfile applies edit to a stored account's profile, and renews its cache.
func (e *Engine) editProfile(stored *store.Account, edit func(*profile.Profile) error) error {
	p, err := profile.Parse(stored.Profile)
	if err == nil {
		err = edit(p)
	}
	if err == nil {
		stored.Cache = e.cache(p.Template(e.model.inner))
		stored.Profile, err = p.MarshalBinary()
	}
	return aboutAccount(stored.Name, err)
}

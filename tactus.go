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
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// Config says where an [Engine] keeps profiles and which model judges them.
type Config struct {
	// Dir is the directory of the embedded store.
	Dir string

	// Database is the URL of a PostgreSQL database, to use instead.
	Database string

	// MustExist refuses to make a store where there is none.
	MustExist bool

	// EncryptionKey is 32 bytes in base64. PostgreSQL needs it. Without it, a new
	// embedded store makes its own key and keeps it in Dir.
	EncryptionKey string

	// NewEncryptionKey is what "tactus rotate-key" changes to. An engine that has
	// both keys works before, during and after the rotation.
	NewEncryptionKey string

	// Model defaults to the built-in one. Profiles made with one model work with
	// any other.
	Model *Model

	// Policy governs sessions and retention.
	Policy Policy

	Log *slog.Logger     // defaults to slog.Default
	Now func() time.Time // defaults to time.Now
}

// An Engine enrols people and judges their input. It is safe for concurrent use,
// and several processes may share one store.
type Engine struct {
	adminHolder
	accounts *account.Service
	store    *store.Store
	policy   Policy
}

// The alias keeps the embedded field unexported.
type adminHolder = admin.Holder

// Open opens the store that cfg names, making it first if there is none.
func Open(ctx context.Context, cfg Config) (_ *Engine, err error) {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	options, err := admin.StoreOptions(cfg.Dir, cfg.Database, cfg.EncryptionKey, cfg.NewEncryptionKey)
	if err != nil {
		return nil, err
	}
	options.MustExist, options.Now, options.Log = cfg.MustExist, cfg.Now, cfg.Log
	e := &Engine{}
	if e.policy, err = cfg.Policy.withDefaults(); err != nil {
		return nil, err
	}
	if cfg.Model == nil {
		if cfg.Model, err = LoadModel(DefaultModel); err != nil {
			return nil, err
		}
	}
	nets := cfg.Model.models.Nets
	accounts := account.Config{Policy: e.policy.forSessions(), Log: cmp.Or(cfg.Log, slog.Default()), Now: cfg.Now, Model: nets.Hash, About: aboutAccount}
	_, _, accounts.Width = nets.Dimensions()
	accounts.Observe, accounts.Notify = e.policy.Observe, convert(e.policy.NotifyOf, func(t EventType) history.Type { return history.Type(t) })
	if e.policy.Notify {
		accounts.Notify = append(accounts.Notify, history.Verdict)
	}
	accounts.Message = func(id store.ID, previous decide.Verdict, s account.Status, event history.Event) (store.Record, error) {
		return admin.NewMessage(id, event, previous, e.sessionState(s))
	}
	if accounts.Channels, err = channels.New(cfg.Model.models); err != nil {
		return nil, err
	}
	accounts.Unfitted, _ = channels.New(cfg.Model.models)
	if accounts.Store, err = store.Open(ctx, options); err != nil {
		return nil, err
	}
	e.store, e.accounts = accounts.Store, account.New(accounts)
	e.adminHolder = admin.Hold(e.accounts)
	if err := e.accounts.LoadFit(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Now returns the time by the engine's clock.
func (e *Engine) Now() time.Time { return e.accounts.Now() }

// Ready returns [ErrUnavailable] unless the store is taking writes. It also
// makes the engine follow a restore by another process, so a service should call
// it every few seconds.
func (e *Engine) Ready(ctx context.Context) error { return e.store.Writable(ctx) }

// Sweep ends the sessions that have expired, and returns how many. They stop
// working without it, but their timings stay. It also forgets the accounts that
// other processes have erased, and follows their fits. Call it every minute or so.
func (e *Engine) Sweep(ctx context.Context) (ended int, err error) {
	ended, err = e.accounts.Sweep(ctx)
	return ended, errors.Join(err, admin.Of(e).Sweep(ctx), e.accounts.LoadFit(ctx))
}

// Expire applies the policy's three retentions, and returns how many accounts it
// erased. It also forgets the names that were never enrolled, once they have had no
// session for 30 days and their history has expired. It may read the whole store, so
// call it daily.
func (e *Engine) Expire(ctx context.Context) (erased int, err error) {
	now := e.Now()
	if e.policy.Retention > 0 {
		erased, err = e.store.EraseUnused(ctx, now.Add(-e.policy.Retention))
	}
	_, dropErr := e.store.DropUnenrolled(ctx, now.Add(-max(30*day, e.policy.HistoryRetention)))
	return erased, errors.Join(err, dropErr, e.accounts.Search.ForgetErased(ctx),
		e.store.PruneLog(ctx, now.Add(-e.policy.LogRetention)), e.store.PruneHistory(ctx, now.Add(-e.policy.HistoryRetention)))
}

// Close releases the store.
func (e *Engine) Close() error {
	e.accounts.StopSearch()
	return e.store.Close()
}

// convert returns f of each item, and an empty list for none, as JSON needs.
func convert[From, To any](items []From, f func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}

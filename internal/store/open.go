package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
)

// Options say where a store is and how to open it.
type Options struct {
	Dir      string // of the embedded store
	Database string // the URL of a PostgreSQL database, to use instead

	// MustExist returns [ErrNoStore] instead of making a store.
	MustExist bool

	// Key may be nil for an embedded store, which then keeps its own in Dir.
	// NewKey, unless nil, is what [Store.Rotate] changes to, and opens the store too.
	Key, NewKey *Key

	Now func() time.Time // defaults to time.Now
	Log *slog.Logger     // is told of damaged rows; defaults to slog.Default

	// fill, unless nil, writes to a new embedded store before its file is moved into
	// place.
	fill func(*Store) error
}

// Open opens a store, after making or upgrading it if need be.
func Open(ctx context.Context, o Options) (*Store, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	open := openSQLite
	if o.Database != "" {
		open = openPostgres
	}
	db, keys, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	return newStore(o, db, keys), nil
}

func newStore(o Options, db backend, keys *keyring) *Store {
	s := &Store{options: o, backend: db, ids: newIDRange(), queues: make([]commitQueue, db.writers())}
	s.keys.Store(keys)
	for i := range s.queues {
		s.queues[i].start(s.commit)
	}
	return s
}

//go:embed migrations
var migrations embed.FS

// A schema is the layout of one kind of database.
type schema struct {
	dialect goose.Dialect
	dir     string // of its migrations
	table   string // of those applied

	// The numbers of its first and last migrations. Knowing them saves running
	// goose at every start.
	oldest, latest int
}

var errBeforeFirstRelease = errors.New("the store was made before the first release of tactus; run that release's rotate-key on it, which upgrades it")

// isBehind reports whether a stored version needs migrating, and refuses one that
// is too old or too new. Zero is a store whose making was cut short.
func (s schema) isBehind(stored int) (bool, error) {
	switch {
	case stored > s.latest:
		return false, fmt.Errorf("%w (its schema is %d and this one knows %d); upgrade tactus", ErrLaterSchema, stored, s.latest)
	case stored > 0 && stored < s.oldest:
		return false, errBeforeFirstRelease
	}
	return stored < s.latest, nil
}

func (s schema) migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, s.dir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect, db, files, goose.WithTableName(s.table), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	if partial, ok := errors.AsType[*goose.PartialError](err); ok {
		return partial.Err
	}
	return err
}

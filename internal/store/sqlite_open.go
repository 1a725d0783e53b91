package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
)

const (
	databaseFile = "tactus.db"
	lockFile     = "setup.lock"
	markerFile   = "created" // empty; it shows that the directory has held a database
)

var sqliteSchema = schema{goose.DialectSQLite3, "migrations/sqlite", "schema_versions", 3, 4}

func openSQLite(ctx context.Context, o Options) (backend, *keyring, error) {
	path := filepath.Join(o.Dir, databaseFile)
	traces := tracesOfDatabase(o.Dir) // first, since a process that is making the store leaves them only afterwards
	info, err := os.Stat(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && traces != nil && o.fill == nil:
		return nil, nil, fmt.Errorf("%w: %s has %s but no %s; put that back, or run: tactus restore BACKUP. For a new, empty store, move the directory away",
			ErrLost, o.Dir, traces[0], databaseFile)
	case missing && o.MustExist:
		return nil, nil, fmt.Errorf("%w in %s", ErrNoStore, o.Dir)
	case missing:
		if err := createSQLite(ctx, o); err != nil {
			return nil, nil, fmt.Errorf("making a store in %s: %w", o.Dir, err)
		}
	case err != nil:
		return nil, nil, fmt.Errorf("opening the store: %w", err)
	case info.Size() == 0:
		return nil, nil, damagedFile(fmt.Errorf("%s is empty", path))
	}
	db, err := newSQLite(path)
	if err != nil {
		return nil, nil, err
	}
	keys, err := db.prepare(ctx, o)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("opening the store in %s: %w", o.Dir, err), db.close())
	}
	finishCreating(o)
	return db, keys, nil
}

// tracesOfDatabase lists the files that a directory gets only once it has a database.
func tracesOfDatabase(dir string) (names []string) {
	for _, pattern := range []string{keyFile, oldKeyFiles + "*", databaseFile + "-wal", markerFile} {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well formed
		names = append(names, found...)
	}
	return names
}

// finishCreating follows every opening, since the process that made the database may
// have been killed. If it fails, the store works all the same, and the next tries again.
func finishCreating(o Options) {
	if current := filepath.Join(o.Dir, keyFile); o.Key == nil && !exists(current) {
		_ = os.Rename(filepath.Join(o.Dir, nextKeyFile), current)
	}
	if marker := filepath.Join(o.Dir, markerFile); !exists(marker) {
		_ = os.WriteFile(marker, nil, 0o600)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// prepare checks the schema and the key, and only then changes anything.
func (s *sqliteBackend) prepare(ctx context.Context, o Options) (*keyring, error) {
	version, err := queryOne(ctx, s, oneColumn[int], `SELECT max(version_id) FROM `+sqliteSchema.table)
	if err != nil {
		return nil, fmt.Errorf("reading the schema version of %s: %w", databaseFile, err)
	}
	behind, err := sqliteSchema.isBehind(version)
	if err != nil {
		return nil, err
	}
	keys, err := o.readKeyring(ctx, s)
	if err == nil {
		err = s.resumeLog(ctx)
	}
	if err == nil && behind {
		err = withSetupLock(ctx, o.Dir, func() error { return sqliteSchema.migrate(ctx, s.checkpointer.db) })
	}
	return keys, err
}

// createSQLite makes a store unless another process just has. The key is on disk
// before the database is, though not yet under its final name, and each appears whole or
// not at all.
func createSQLite(ctx context.Context, o Options) error {
	dir, key := o.Dir, o.Key
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return withSetupLock(ctx, dir, func() error {
		path := filepath.Join(dir, databaseFile)
		_, err := os.Stat(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if key == nil {
			name := nextKeyFile
			if exists(filepath.Join(dir, keyFile)) {
				name = keyFile // A restore keeps the key of a database that was lost.
			}
			key = new(Key)
			if *key, err = readOrMakeKey(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		// SQLite would replay a deleted database's log into the new one.
		for _, suffix := range []string{"-wal", "-shm", "-journal"} {
			if err := os.RemoveAll(path + suffix); err != nil {
				return err
			}
		}
		if err := atomicfile.Write(path, func(draft *os.File) error { return initialize(ctx, draft.Name(), o, firstKeyring(*key)) }); err != nil {
			return err
		}
		return atomicfile.SyncDir(filepath.Join(dir, ".."))
	})
}

// initialize fills an empty file, which the caller then syncs.
func initialize(ctx context.Context, path string, o Options, keys *keyring) (err error) {
	db, err := connect(path, fmt.Sprintf("_pragma=page_size(%d)&_pragma=synchronous(off)", pageSize), 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := sqliteSchema.migrate(ctx, db); err != nil {
		return err
	}
	err = transact(ctx, db, func(tx *sql.Tx) error {
		t, r := sqliteTx{statementsOn(tx)}, keys.sealed()
		return errors.Join(t.emptyDirectory(ctx), t.exec(ctx, `INSERT INTO encryption VALUES (?, ?, ?)`, r.check, r.generation, r.secrets))
	})
	if err == nil && o.fill != nil {
		err = fillDraft(path, o, keys)
	}
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

// fillDraft runs before the write-ahead log is turned on, for the reason that
// [sqliteBackend.rewrite] gives.
func fillDraft(path string, o Options, keys *keyring) error {
	db, err := newSQLite(path)
	if err != nil {
		return err
	}
	s := newStore(o, db, keys)
	return errors.Join(o.fill(s), s.Close())
}

// withSetupLock lets one process at a time create or migrate the store, or
// change its key files. A transaction on an empty database is a lock that works
// on every system and dies with its process.
func withSetupLock(ctx context.Context, dir string, do func() error) error {
	lock, err := connect(filepath.Join(dir, lockFile), "_txlock=immediate&_pragma=busy_timeout(5000)", 1)
	if err != nil {
		return err
	}
	return errors.Join(transact(ctx, lock, func(*sql.Tx) error { return do() }), lock.Close())
}

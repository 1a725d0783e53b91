package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// Any write empties the readers' caches, and a scan is quicker through a small one.
	readerOptions = "mode=rw&_pragma=busy_timeout(30000)&_pragma=query_only(1)&_pragma=cache_size(-128)"

	// SQLite's own wait for a lock cannot be cancelled, so the writer keeps it
	// short and whileBusy repeats it. Its cache is small, since SQLite goes through
	// all of that at any commit that has split a page.
	writerOptions = "mode=rw&_txlock=immediate&_pragma=busy_timeout(50)" +
		"&_pragma=synchronous(full)&_pragma=fullfsync(1)&_pragma=wal_autocheckpoint(65536)" +
		"&_pragma=secure_delete(1)&_pragma=temp_store(memory)&_pragma=cache_size(-4096)" +
		"&_pragma=journal_size_limit(134217728)"

	maxLockWait = time.Minute
)

var errBusy = errors.New("another process is keeping the store locked")

// sqliteBackend has one writer, and a pool of readers that never wait for it. All
// connect on first use.
type sqliteBackend struct {
	statements   // on the readers
	readers      *sql.DB
	writer       *writer
	checkpointer checkpointer
}

func newSQLite(path string) (*sqliteBackend, error) {
	readers, err := connect(path, readerOptions, max(4, runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, err
	}
	writer, err := connect(path, writerOptions, 1)
	if err != nil {
		return nil, errors.Join(err, readers.Close())
	}
	copier, err := connect(path, writerOptions, 1)
	if err != nil {
		return nil, errors.Join(err, readers.Close(), writer.Close())
	}
	return &sqliteBackend{statementsOn(readers), readers, newWriter(writer), checkpointer{db: copier, last: time.Now()}}, nil
}

func connect(path, options string, connections int) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func (s *sqliteBackend) close() error {
	return errors.Join(s.checkpointer.close(), s.readers.Close(), s.writer.close())
}

func (s *sqliteBackend) snapshot(ctx context.Context, do func(reader) error) error {
	return transact(ctx, s.readers, func(tx *sql.Tx) error { return do(statementsOn(tx)) })
}

// lastRevision need not wait: there is one writer at a time, so revisions commit in
// order.
func (s *sqliteBackend) lastRevision(ctx context.Context, _ Revision) (Revision, error) {
	return queryOne(ctx, s, oneColumn[Revision], `SELECT coalesce(max(revision), 0) FROM accounts`)
}

func (s *sqliteBackend) lastEvent(ctx context.Context) (int64, error) {
	return queryOne(ctx, s, oneColumn[int64], `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'`)
}

func (*sqliteBackend) withinState(column string) string { return column }

func (*sqliteBackend) writers() int { return 1 }

func (s *sqliteBackend) write(ctx context.Context, in scope, do func(transaction) error) error {
	s.checkpointer.edits.Add(int64(len(in.states)))
	return s.transact(ctx, func(t sqliteTx) error {
		if err := in.checkGeneration(ctx, t); err != nil {
			return err
		}
		return do(t)
	})
}

func (s *sqliteBackend) transact(ctx context.Context, do func(sqliteTx) error) error {
	defer s.checkpointSoon()
	return s.writer.transact(ctx, do)
}

// rewrite uses a rollback journal in place of the write-ahead log, with which a
// transaction's time grows with the square of its size. SQLite allows that only while
// no other connection is open, so beside a running server the log stays.
func (s *sqliteBackend) rewrite(ctx context.Context, do func() error) error {
	s.readers.SetMaxIdleConns(0)
	s.checkpointer.db.SetMaxIdleConns(0)
	if err := s.pragma(ctx, `journal_mode = DELETE`); err != nil && !hasCode(err, sqlite3.SQLITE_BUSY) {
		return err
	}
	err := do()
	_ = s.resumeLog(context.WithoutCancel(ctx)) // or else the next process to open the store does
	return err
}

// resumeLog turns the write-ahead log on, if a rewrite has left it off.
func (s *sqliteBackend) resumeLog(ctx context.Context) error {
	mode, err := queryOne(ctx, s, oneColumn[string], `PRAGMA journal_mode`)
	if err != nil || mode == "wal" {
		return err
	}
	return unavailable(whileBusy(ctx, func() error { return s.pragma(ctx, `journal_mode = WAL`) }))
}

// pragma runs one on the writer, and scans any result. It is not kept prepared, since
// SQLite carries some out as it prepares them.
func (s *sqliteBackend) pragma(ctx context.Context, text string, result ...any) error {
	return s.writer.use(ctx, func(statements) (err error) {
		if result == nil {
			_, err = s.writer.conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA `+text)
		} else {
			err = s.writer.conn.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA `+text).Scan(result...)
		}
		return unavailable(err)
	})
}

func (s *sqliteBackend) claim(ctx context.Context, kind Kind, now, until time.Time, limit int) (rows []recordRow, err error) {
	// Most polls find nothing, and need not queue for the writer.
	if rows, err = s.due(ctx, kind, now, 1); len(rows) == 0 {
		return nil, err
	}
	err = s.transact(ctx, func(t sqliteTx) error {
		if rows, err = t.due(ctx, kind, now, limit); err != nil {
			return err
		}
		for _, r := range rows {
			if err := t.postpone(ctx, r.id, until); err != nil {
				return err
			}
		}
		return nil
	})
	return rows, err
}

// purge empties the write-ahead log, which holds earlier versions of erased rows,
// after copying its zeroed pages into the database.
func (s *sqliteBackend) purge(ctx context.Context) error {
	return unavailable(whileBusy(ctx, func() error {
		var busy, logged, copied int
		err := s.pragma(ctx, `wal_checkpoint(TRUNCATE)`, &busy, &logged, &copied)
		if err == nil && busy != 0 {
			return errBusy
		}
		return err
	}))
}

func transact(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	var tx *sql.Tx
	err := whileBusy(ctx, func() (err error) {
		tx, err = db.BeginTx(ctx, nil)
		return err
	})
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := do(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return unavailable(cmp.Or(ctx.Err(), err))
	}
	return nil
}

// checkFile reads every page. It finds damage to their structure, but not to their content.
func (s *sqliteBackend) checkFile(ctx context.Context) error {
	finding, err := queryOne(ctx, s, oneColumn[string], `PRAGMA quick_check(1)`)
	if err == nil && finding != "ok" {
		return damagedFile(errors.New(finding[strings.LastIndex(finding, "\n")+1:]))
	}
	return err
}

func isDamagedFile(err error) bool {
	return hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
}

// damagedFile is for damage that nothing inside the file can mend.
func damagedFile(cause error) error {
	return fmt.Errorf(`%w: %s is damaged (%w). Stop the servers; save the audit log with "tactus log --json >log.jsonl" if that still works; `+
		`move %[2]s* to another directory; and run "tactus restore BACKUP", with "--erasures log.jsonl" if that has entries`, ErrUnavailable, databaseFile, cause)
}

func hasCode(err error, primaryCodes ...int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(primaryCodes, cause.Code()&0xff)
}

// whileBusy repeats try for as long as it fails because another connection holds a
// lock.
func whileBusy(ctx context.Context, try func() error) error {
	for start := time.Now(); time.Since(start) < maxLockWait; {
		err := try()
		if !errors.Is(err, errBusy) && !hasCode(err, sqlite3.SQLITE_BUSY) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errBusy, ctx.Err())
		case <-time.After(time.Millisecond):
		}
	}
	return errBusy
}

package store

import (
	"context"
	"database/sql"
	"errors"

	"golang.org/x/sync/semaphore"
)

// A writer is the connection that writes, for which goroutines queue fairly. It does
// without [sql.Tx], whose goroutines and fresh statements cost more than a small
// transaction's own work.
type writer struct {
	db   *sql.DB
	turn *semaphore.Weighted

	// These are guarded by turn, and unset until first use.
	conn       *sql.Conn
	statements statements
}

func newWriter(db *sql.DB) *writer { return &writer{db: db, turn: semaphore.NewWeighted(1)} }

// use gives do the connection to itself.
func (w *writer) use(ctx context.Context, do func(statements) error) error {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return unavailable(err)
	}
	defer w.turn.Release(1)
	if w.conn == nil {
		connect := func() (err error) {
			w.conn, err = w.db.Conn(ctx) // which sets options that need a lock
			return err
		}
		if err := whileBusy(ctx, connect); err != nil {
			return unavailable(err)
		}
		w.statements = statementsOn(w.conn)
	}
	return do(w.statements)
}

func (w *writer) transact(ctx context.Context, do func(sqliteTx) error) error {
	return w.use(ctx, func(s statements) error {
		if err := whileBusy(ctx, func() error { return s.exec(ctx, `BEGIN IMMEDIATE`) }); err != nil {
			return unavailable(err)
		}
		committed := false
		defer func() {
			if !committed {
				_ = s.exec(context.WithoutCancel(ctx), `ROLLBACK`) // After some errors, SQLite has done so itself.
			}
		}()
		err := do(sqliteTx{s})
		if err == nil {
			err = s.exec(ctx, `COMMIT`)
			committed = err == nil
		}
		return err
	})
}

// close waits for any transaction in progress.
func (w *writer) close() (err error) {
	_ = w.turn.Acquire(context.Background(), 1) // which only a context can end
	defer w.turn.Release(1)
	if w.conn != nil {
		err, w.conn = errors.Join(w.statements.close(), w.conn.Close()), nil
	}
	return errors.Join(err, w.db.Close())
}

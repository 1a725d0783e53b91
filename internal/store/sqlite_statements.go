package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
)

// A preparer is a pool of connections, one connection or a transaction.
type preparer interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// statements runs SQL, and prepares each query once. The driver starts a goroutine for
// each statement that can be cancelled. Ours are short, so the context is checked only
// before one begins.
type statements struct {
	on       preparer
	prepared *sync.Map // from text to *sql.Stmt
}

func statementsOn(p preparer) statements { return statements{p, new(sync.Map)} }

func (s statements) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if known, ok := s.prepared.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	// PostgreSQL's names for the tables are SQLite's with a prefix.
	stmt, err := s.on.PrepareContext(ctx, strings.ReplaceAll(query, "tactus_", ""))
	if err == nil {
		s.prepared.Store(query, stmt)
	}
	return stmt, err
}

// close is needed only on one connection. A pool or a transaction closes its own statements.
func (s statements) close() (err error) {
	for _, stmt := range s.prepared.Range {
		err = errors.Join(err, stmt.(*sql.Stmt).Close())
	}
	return err
}

func (s statements) exec(ctx context.Context, query string, args ...any) error {
	return s.change(ctx, nil, query, args...)
}

// change runs a statement, and returns ifNone if it changes no row.
func (s statements) change(ctx context.Context, ifNone error, query string, args ...any) error {
	stmt, err := s.statement(ctx, query)
	if err != nil {
		return unavailable(err)
	}
	result, err := stmt.ExecContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return unavailable(err)
	}
	if n, err := result.RowsAffected(); err != nil || n > 0 {
		return unavailable(err)
	}
	return ifNone
}

func (s statements) query(ctx context.Context, next func() []any, query string, args ...any) error {
	stmt, err := s.statement(ctx, query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters
	return scanRows(rows, next)
}

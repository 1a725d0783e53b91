package store

import (
	"context"
	"database/sql"
	"strings"
	"sync"
)

// A pool is a database with a cache of prepared statements.
type pool struct {
	*sql.DB
	prepared sync.Map // from text to *sql.Stmt
}

// statements runs SQL on a pool, or in one of its transactions, and prepares each
// query once. The driver starts a goroutine for each statement that can be
// cancelled. Ours are short, so the context is checked only before one begins.
type statements struct {
	*pool
	tx *sql.Tx

	// local holds the statements that this transaction has used. New ones join the
	// pool's cache only after it ends, since it occupies the writer's only
	// connection.
	local map[string]*sql.Stmt
}

func inTransaction(p *pool, tx *sql.Tx) statements { return statements{p, tx, map[string]*sql.Stmt{}} }

func (s statements) statement(ctx context.Context, query string) (stmt *sql.Stmt, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.tx == nil {
		return s.prepareOnce(ctx, query)
	}
	if stmt = s.local[query]; stmt != nil {
		return stmt, nil
	}
	if known, ok := s.prepared.Load(query); ok {
		stmt = s.tx.StmtContext(ctx, known.(*sql.Stmt))
	} else if stmt, err = s.tx.PrepareContext(ctx, withoutPrefixes(query)); err != nil {
		return nil, err
	}
	s.local[query] = stmt
	return stmt, nil
}

// withoutPrefixes turns PostgreSQL's names for the tables into SQLite's.
func withoutPrefixes(query string) string { return strings.ReplaceAll(query, "tactus_", "") }

func (p *pool) prepareOnce(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.prepared.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := p.PrepareContext(ctx, withoutPrefixes(query))
	if err == nil {
		p.prepared.Store(query, stmt) // closed with the database
	}
	return stmt, err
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

package store

import (
	"context"
	"database/sql"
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
	if stmt = s.local[query]; stmt != nil {
		return stmt, nil
	}
	known, ok := s.prepared.Load(query)
	switch {
	case s.tx == nil && ok:
		return known.(*sql.Stmt), nil
	case s.tx == nil:
		return s.prepareOnce(ctx, query)
	case ok:
		stmt = s.tx.StmtContext(ctx, known.(*sql.Stmt))
	default:
		if stmt, err = s.tx.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
	}
	s.local[query] = stmt
	return stmt, nil
}

func (p *pool) prepareOnce(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.prepared.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := p.PrepareContext(ctx, query)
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

// scan reads the one row of a query into fields.
func (s statements) scan(ctx context.Context, query string, args []any, fields ...any) error {
	stmt, err := s.statement(ctx, query)
	if err != nil {
		return unavailable(err)
	}
	return unavailable(stmt.QueryRowContext(context.WithoutCancel(ctx), args...).Scan(fields...))
}

// queryAll reads each row of a query into the fields of a new T.
func queryAll[T any](ctx context.Context, s statements, fields func(*T) []any, query string, args ...any) ([]T, error) {
	stmt, err := s.statement(ctx, query)
	if err != nil {
		return nil, unavailable(err)
	}
	rows, err := stmt.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return nil, unavailable(err)
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters
	var all []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, unavailable(err)
		}
		all = append(all, item)
	}
	return all, unavailable(rows.Err())
}

package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// A querier runs SQL, on a database or in one of its transactions.
//
// A statement that suits both databases is written where it is used, with
// PostgreSQL's names for the tables and parameters. The others are methods of
// [reader], [backend] and [transaction].
type querier interface {
	// query scans each row of the result into the fields that next returns.
	query(ctx context.Context, next func() []any, query string, args ...any) error
}

// queryAll reads each row of a query into the fields of a new T.
func queryAll[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	next := func() []any {
		all = append(all, *new(T))
		return fields(&all[len(all)-1])
	}
	if err := q.query(ctx, next, query, args...); err != nil {
		return nil, unavailable(err)
	}
	return all, nil
}

// queryOne is queryAll for one row. With none, its error wraps [sql.ErrNoRows].
func queryOne[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) (item T, _ error) {
	all, err := queryAll(ctx, q, fields, query, args...)
	if len(all) == 0 {
		return item, unavailable(cmp.Or(err, sql.ErrNoRows))
	}
	return all[0], nil
}

// oneColumn is the fields argument for a query that selects one column.
func oneColumn[T any](value *T) []any { return []any{value} }

// orNotFound turns the absence of a row into ErrNotFound.
func orNotFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// A cursor is the result of a query, from either database's driver.
type cursor interface {
	Next() bool
	Scan(fields ...any) error
	Err() error
}

func scanRows(rows cursor, next func() []any) error {
	for rows.Next() {
		if err := rows.Scan(next()...); err != nil {
			return err
		}
	}
	return rows.Err()
}

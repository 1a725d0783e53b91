package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// A querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, query string, args ...any) (pgx.Rows, error)
}

// collectRows reads each row of a query into the fields of a new T.
func collectRows[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.Query(ctx, query, args...)
	if err != nil {
		return nil, unavailable(err)
	}
	all, err := pgx.CollectRows(rows, scanInto(fields))
	return all, unavailable(err)
}

func scanInto[T any](fields func(*T) []any) pgx.RowToFunc[T] {
	return func(r pgx.CollectableRow) (item T, err error) {
		err = r.Scan(fields(&item)...)
		return item, err
	}
}

// collectRow is collectRows for one row. With none, its error is pgx.ErrNoRows.
func collectRow[T any](ctx context.Context, q querier, fields func(*T) []any, query string, args ...any) (item T, _ error) {
	all, err := collectRows(ctx, q, fields, query, args...)
	switch {
	case err != nil:
		return item, err
	case len(all) == 0:
		return item, pgx.ErrNoRows
	}
	return all[0], nil
}

// oneColumn is the fields argument for a query that selects one column.
func oneColumn[T any](value *T) []any { return []any{value} }

// orNotFound turns the absence of a row into ErrNotFound.
func orNotFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

type postgresReader struct{ q querier }

func (p postgresReader) keyring(ctx context.Context) (keyringRow, error) {
	return collectRow(ctx, p.q, (*keyringRow).fields, `SELECT generation, key_check, secrets FROM tactus_encryption`)
}

func (p postgresReader) get(ctx context.Context, key lookup) (row, error) {
	r, err := collectRow(ctx, p.q, (*row).fields, `SELECT id, revision, head, profile FROM tactus_accounts WHERE lookup = $1`, key[:])
	return r, orNotFound(err)
}

func (p postgresReader) changed(ctx context.Context, after, last Revision, withProfiles bool, limit int) ([]row, error) {
	return collectRows(ctx, p.q, (*row).fields, `
		(SELECT id, revision, head, CASE WHEN $3 THEN profile END FROM tactus_accounts WHERE revision > $1 AND revision <= $2 ORDER BY revision LIMIT $4)
		UNION ALL
		(SELECT id, revision, NULL, NULL FROM tactus_erased WHERE revision > $1 AND revision <= $2 ORDER BY revision LIMIT $4)
		ORDER BY revision LIMIT $4`, after, last, withProfiles, limit)
}

func (p postgresReader) state(ctx context.Context, key lookup) (stateRow, error) {
	r, err := collectRow(ctx, p.q, (*stateRow).fields, `SELECT id, version, used FROM tactus_states WHERE lookup = $1`, key[:])
	if errors.Is(err, pgx.ErrNoRows) {
		return stateRow{}, nil
	}
	return r, err
}

func (p postgresReader) selectRecords(ctx context.Context, where string, args ...any) ([]recordRow, error) {
	return collectRows(ctx, p.q, (*recordRow).fields, `SELECT id, state, kind, body FROM tactus_records WHERE `+where, args...)
}

// recordsOf sorts by "id + 0", because with plain "id" the planner might walk the
// primary key of the whole table.
func (p postgresReader) recordsOf(ctx context.Context, state ID) ([]recordRow, error) {
	return p.selectRecords(ctx, `state = $1 AND kind != $2 ORDER BY id + 0`, state, Message)
}

func (p postgresReader) record(ctx context.Context, kind Kind, id ID) ([]recordRow, error) {
	return p.selectRecords(ctx, `id = $1 AND kind = $2`, id, kind)
}

func (p postgresReader) records(ctx context.Context, kind Kind, before ID, limit int) ([]recordRow, error) {
	return p.selectRecords(ctx, `kind = $1 AND kind > 0 AND id < $2 ORDER BY id DESC LIMIT $3`, kind, before, limit)
}

func (p postgresReader) allRecords(ctx context.Context, after ID, limit int) ([]recordRow, error) {
	return collectRows(ctx, p.q, (*recordRow).allFields, `
		SELECT id, state, kind, body, due, coalesce((SELECT used FROM tactus_states d WHERE d.id = state AND d.id != 0), 0)
		FROM tactus_records WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}

func (p postgresReader) counts(ctx context.Context, firstDay, lastDay int64) ([]countRow, error) {
	return collectRows(ctx, p.q, (*countRow).fields, `SELECT day, name, n FROM tactus_counts WHERE day BETWEEN $1 AND $2`, firstDay, lastDay)
}

func (p postgresReader) log(ctx context.Context, after logRow, limit int) ([]logRow, error) {
	return collectRows(ctx, p.q, (*logRow).fields,
		`SELECT time, id, action, body FROM tactus_log WHERE (time, id) > ($1, $2) ORDER BY time, id LIMIT $3`, after.time, after.id, limit)
}

func (p postgresReader) hasKey(ctx context.Context, digest []byte) (bool, error) {
	return collectRow(ctx, p.q, oneColumn[bool], `SELECT EXISTS (SELECT FROM tactus_api_keys WHERE digest = $1)`, digest)
}

func (p postgresReader) apiKeys(ctx context.Context) ([]keyRow, error) {
	return collectRows(ctx, p.q, (*keyRow).fields, `SELECT id, digest, label, created FROM tactus_api_keys ORDER BY n`)
}

func (p *postgresBackend) getMany(ctx context.Context, keys []lookup) ([]row, error) {
	return collectRows(ctx, p.q, (*row).fields, `
		SELECT id, revision, head, profile FROM tactus_accounts WHERE lookup = ANY ($1) ORDER BY array_position($1, lookup)`, byteStrings(keys))
}

func (p *postgresBackend) idleStates(ctx context.Context, after ID, day int64, limit int) ([]idleRow, error) {
	return collectRows(ctx, p.q, (*idleRow).fields, `
		SELECT r.id, s.id, r.kind, r.body, s.version, (SELECT bool_and(kind = $1) FROM tactus_records WHERE state = s.id)
		FROM tactus_states s, LATERAL (SELECT * FROM tactus_records WHERE state = s.id LIMIT 1) r
		WHERE NOT s.enrolled AND s.id > $2 AND s.used < $3 ORDER BY s.id LIMIT $4`, Screening, after, day, limit)
}

func byteStrings(keys []lookup) [][]byte {
	all := make([][]byte, len(keys))
	for i := range keys {
		all[i] = keys[i][:]
	}
	return all
}

package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A pgxQuerier is a querier on a pool or a read-only transaction.
type pgxQuerier func(ctx context.Context, query string, args ...any) (pgx.Rows, error)

func (q pgxQuerier) query(ctx context.Context, next func() []any, query string, args ...any) error {
	rows, err := q(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scanRows(rows, next)
}

type postgresReader struct{ querier }

func (p postgresReader) get(ctx context.Context, key lookup) (row, error) {
	r, err := queryOne(ctx, p, (*row).fields, `SELECT id, revision, head, profile FROM tactus_accounts WHERE lookup = $1`, key[:])
	return r, orNotFound(err)
}

func (p postgresReader) keyOf(ctx context.Context, r row) (key lookup, _ error) {
	stored, err := queryOne(ctx, p, oneColumn[[]byte], `SELECT lookup FROM tactus_accounts WHERE revision = $1`, r.revision)
	copy(key[:], stored)
	return key, orNotFound(err)
}

func (p postgresReader) changed(ctx context.Context, after, last Revision, withProfiles bool, limit int) ([]row, error) {
	return queryAll(ctx, p, (*row).fields, `
		(SELECT id, revision, head, CASE WHEN $3 THEN profile END FROM tactus_accounts WHERE revision > $1 AND revision <= $2 ORDER BY revision LIMIT $4)
		UNION ALL
		(SELECT id, revision, NULL, NULL FROM tactus_erased WHERE revision > $1 AND revision <= $2 ORDER BY revision LIMIT $4)
		ORDER BY revision LIMIT $4`, after, last, withProfiles, limit)
}

func (p *postgresBackend) nthRevision(ctx context.Context, after Revision, n int) (Revision, error) {
	return queryOne(ctx, p, oneColumn[Revision], `
		(SELECT revision FROM tactus_accounts WHERE revision > $1 ORDER BY revision LIMIT $2)
		UNION ALL
		(SELECT revision FROM tactus_erased WHERE revision > $1 ORDER BY revision LIMIT $2)
		ORDER BY revision LIMIT 1 OFFSET $2 - 1`, after, n)
}

func (p postgresReader) state(ctx context.Context, key lookup) (stateRow, error) {
	r, err := queryOne(ctx, p, (*stateRow).fields, `SELECT id, version, used FROM tactus_states WHERE lookup = $1`, key[:])
	return r, ignoreNotFound(orNotFound(err))
}

func (p postgresReader) allRecords(ctx context.Context, after ID, limit int) ([]recordRow, error) {
	return queryAll(ctx, p, (*recordRow).allFields, `
		SELECT id, state, kind, body, due, coalesce((SELECT used FROM tactus_states d WHERE d.id = state AND d.id != 0), 0)
		FROM tactus_records WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}

func (p postgresReader) apiKeys(ctx context.Context) ([]keyRow, error) {
	return queryAll(ctx, p, (*keyRow).fields, `SELECT id, digest, label, created FROM tactus_api_keys ORDER BY n`)
}

func (p *postgresBackend) getMany(ctx context.Context, keys []lookup) ([]row, error) {
	return queryAll(ctx, p, (*row).fields, `
		SELECT id, revision, head, profile FROM tactus_accounts WHERE lookup = ANY ($1) ORDER BY array_position($1, lookup)`, byteStrings(keys))
}

// wholeState takes one round trip, which a replica makes for every batch of a session that
// others serve too. A state with no records gives one row, with the ID zero. The
// OFFSET keeps the planner from joining the whole table.
func (p *postgresBackend) wholeState(ctx context.Context, state, account lookup) (s State, _ []recordRow, _ error) {
	rows, err := queryAll(ctx, p, func(r *recordRow) []any { return append(r.fields(), &s.version, &s.Revision) }, `
		SELECT coalesce(r.id, 0), s.id, coalesce(kind, 0), body, version, coalesce((SELECT revision FROM tactus_accounts WHERE lookup = $2), 0)
		FROM tactus_states s LEFT JOIN LATERAL (SELECT * FROM tactus_records WHERE state = s.id AND kind != $3 OFFSET 0) r ON true
		WHERE lookup = $1 ORDER BY 1`, state[:], account[:], Message)
	if len(rows) > 0 {
		s.id = rows[0].state
	}
	return s, slices.DeleteFunc(rows, func(r recordRow) bool { return r.id == 0 }), err
}

func (p *postgresBackend) idleStates(ctx context.Context, after ID, day int64, limit int) ([]idleRow, error) {
	return queryAll(ctx, p, (*idleRow).fields, `
		SELECT r.id, s.id, r.kind, r.body, s.version, (SELECT bool_and(kind IN ($1, $5)) FROM tactus_records WHERE state = s.id)
		FROM tactus_states s, LATERAL (SELECT * FROM tactus_records WHERE state = s.id LIMIT 1) r
		WHERE NOT s.enrolled AND s.id > $2 AND s.used < $3 ORDER BY s.id LIMIT $4`, Screening, after, day, limit, HistoryKey)
}

func byteStrings(keys []lookup) [][]byte {
	all := make([][]byte, len(keys))
	for i := range keys {
		all[i] = keys[i][:]
	}
	return all
}

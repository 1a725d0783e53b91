package store

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"
)

const (
	// searchBreadth is how many candidates a walk of the index keeps.
	searchBreadth = 200

	// A vector that has moved less than this stays as it is in the index, where a
	// change is dear. Candidates are judged from their accounts' own vectors.
	unmoved = 0.995

	// Beyond mostCounted accounts, PostgreSQL's estimate of their number will do.
	mostCounted = 5000
)

func (t *postgresTx) putVectors(ctx context.Context, key lookup, entry searchEntry) error {
	for n, vector := range entry.vectors {
		t.pending.Queue(`
			INSERT INTO tactus_vectors AS v VALUES ($1, $2, $3, $4::real[]::halfvec)
			ON CONFLICT (lookup, n) DO UPDATE SET space = $2, embedding = excluded.embedding
			WHERE v.space != $2 OR inner_product(v.embedding, excluded.embedding) < $5`, key[:], entry.space, n, vector, unmoved)
	}
	return t.exec(ctx, `DELETE FROM tactus_vectors WHERE lookup = $1 AND n >= $2`, key[:], len(entry.vectors))
}

func (p *postgresBackend) nearest(ctx context.Context, space int64, query []float32, top int) (hits []hitRow, _ error) {
	var batch pgx.Batch // one transaction, to which the settings are local
	batch.Queue(`
		SELECT set_config('hnsw.ef_search', $1, true), set_config('hnsw.iterative_scan', 'relaxed_order', true),
			set_config('enable_sort', 'off', true)`, strconv.Itoa(searchBreadth))
	batch.Queue(`
		WITH near AS MATERIALIZED (
			SELECT lookup, embedding <#> $2::real[]::halfvec AS distance FROM tactus_vectors WHERE space = $1 ORDER BY 2 LIMIT $4
		)
		SELECT id, head, -distance FROM (SELECT lookup, min(distance) AS distance FROM near GROUP BY lookup ORDER BY 2 LIMIT $3) best,
			LATERAL (SELECT id, head FROM tactus_accounts a WHERE a.lookup = best.lookup LIMIT 1) account`,
		space, query, top, top*mostVectors).Query(func(rows pgx.Rows) (err error) {
		hits, err = pgx.CollectRows(rows, scanInto(func(h *hitRow) []any { return []any{&h.id, &h.head, &h.score} }))
		return err
	})
	return hits, unavailable(p.pool.SendBatch(ctx, &batch).Close())
}

func (p *postgresBackend) searchable(ctx context.Context) (int, error) {
	return collectRow(ctx, p.pool, itself[int], `
		SELECT CASE WHEN estimate > $1 THEN estimate ELSE (SELECT count(*) FROM tactus_vectors WHERE n = 0) END
		FROM (SELECT reltuples::bigint AS estimate FROM pg_class WHERE oid = 'tactus_accounts'::regclass) accounts`, mostCounted)
}

// cachedByOthers asks for two ordered ranges, which only the index can give cheaply.
func (p *postgresBackend) cachedByOthers(ctx context.Context, model string, limit int) ([]row, error) {
	return collectRows(ctx, p.pool, (*row).fields, `
		(SELECT id, revision, head, NULL FROM tactus_accounts WHERE model < $1 ORDER BY model LIMIT $2)
		UNION ALL
		(SELECT id, revision, head, NULL FROM tactus_accounts WHERE model > $1 ORDER BY model LIMIT $2)`, []byte(model), limit)
}

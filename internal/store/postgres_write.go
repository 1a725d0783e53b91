package store

import (
	"context"
	"time"
)

// allocate fetches IDs in growing batches, so that a restore needs few round trips.
func (t *postgresTx) allocate(ctx context.Context, _ lookup) (id ID, err error) {
	if len(t.spareIDs) == 0 {
		t.spareIDs, err = queryAll(ctx, t, oneColumn[ID], `SELECT nextval('tactus_revisions') FROM generate_series(0, $1)`, min(t.allocated, maxPending))
		if err != nil {
			return 0, err
		}
	}
	id, t.spareIDs = t.spareIDs[0], t.spareIDs[1:]
	t.allocated++
	return id, nil
}

func (t *postgresTx) put(ctx context.Context, r row) error {
	return t.exec(ctx, `
		INSERT INTO tactus_accounts VALUES ($1, $2, nextval('tactus_revisions'), $3, $4)
		ON CONFLICT (lookup) DO UPDATE SET revision = excluded.revision, head = $3, profile = $4`, r.key[:], r.id, r.head, r.profile)
}

const recordErasures = ` INSERT INTO tactus_erased SELECT nextval('tactus_revisions'), id FROM gone`

func (t *postgresTx) erase(ctx context.Context, key lookup) error {
	_, err := queryOne(ctx, t, oneColumn[ID], `WITH gone AS (DELETE FROM tactus_accounts WHERE lookup = $1 RETURNING id)`+recordErasures+` RETURNING id`, key[:])
	return orNotFound(err)
}

// state finds only those that the transaction has locked or written.
func (t *postgresTx) state(_ context.Context, key lookup) (stateRow, error) {
	return t.states[key], nil
}

func (t *postgresTx) putState(ctx context.Context, key lookup, from Version, to stateRow) error {
	if t.states[key].Version != from {
		return ErrConflict
	}
	t.states[key] = to
	return t.exec(ctx, `INSERT INTO tactus_states VALUES ($1, $2, $3, $4) ON CONFLICT (lookup) DO UPDATE SET id = $2, version = $3, used = $4`,
		key[:], to.id, to.version, to.used)
}

func (t *postgresTx) eraseState(ctx context.Context, key lookup) error {
	id := t.states[key].id
	if delete(t.states, key); id == 0 {
		return ErrNotFound
	}
	return t.exec(ctx, `
		WITH records AS (DELETE FROM tactus_records WHERE state = $1),
			events AS (DELETE FROM tactus_events WHERE state = $1),
			summaries AS (DELETE FROM tactus_summaries WHERE state = $1)
		DELETE FROM tactus_states WHERE lookup = $2`, id, key[:])
}

func (t *postgresTx) putRecord(ctx context.Context, r recordRow) error {
	return t.exec(ctx, `INSERT INTO tactus_records AS r VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO UPDATE SET body = $5, due = coalesce($3, r.due)`,
		r.id, r.state, r.due, r.kind, r.body)
}

func (t *postgresTx) postpone(ctx context.Context, id ID, due time.Time) error {
	return t.exec(ctx, `UPDATE tactus_records SET due = $1 WHERE id = $2 AND due IS NOT NULL`, due.UnixMilli(), id)
}

func (t *postgresTx) deleteRecord(ctx context.Context, id ID) error {
	return t.exec(ctx, `DELETE FROM tactus_records WHERE id = $1`, id)
}

func (t *postgresTx) count(_ context.Context, c countRow) error {
	t.increments[countRow{Day: c.Day, Name: c.Name}] += c.N
	return nil
}

func (t *postgresTx) skipEvents(ctx context.Context, last int64) error {
	return t.exec(ctx, `SELECT setval('tactus_events_id_seq', greatest(last_value, $1)) FROM tactus_events_id_seq`, last)
}

// replaceAll deletes rows. A backup that is running would see a TRUNCATE, in spite of its snapshot.
func (t *postgresTx) replaceAll(ctx context.Context, load func() error) error {
	t.pending.Queue(`SET LOCAL statement_timeout = 0`)
	t.pending.Queue(`WITH gone AS (DELETE FROM tactus_accounts RETURNING id)` + recordErasures)
	for _, table := range []string{"records", "states", "counts", "events", "summaries"} {
		t.pending.Queue(`DELETE FROM tactus_` + table)
	}
	if err := load(); err != nil {
		return err
	}
	return t.exec(ctx, `ANALYZE tactus_accounts, tactus_states, tactus_records, tactus_log, tactus_events, tactus_summaries`)
}

package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Advisory locks. Ordinary writes share storeLock, and a restore or a change of keys
// holds it exclusively.
const (
	lockSpace = 0x74616374 // "tact"
	setupLock = 1
	storeLock = 2
)

// postgresBackend lets writes to different accounts run at once. A write takes
// its accounts' locks at the start and in order, so such writes cannot deadlock.
type postgresBackend struct {
	postgresReader
	pool *pgxpool.Pool
}

func (p *postgresBackend) close() error {
	p.pool.Close()
	return nil
}

func (*postgresBackend) writers() int { return 4 }

func (*postgresBackend) rewrite(_ context.Context, do func() error) error { return do() }

// purge leaves dead rows to PostgreSQL's vacuum.
func (*postgresBackend) purge(context.Context) error { return nil }

// checkFile leaves PostgreSQL's files to its checksums.
func (*postgresBackend) checkFile(context.Context) error { return nil }

func (p *postgresBackend) snapshot(ctx context.Context, do func(reader) error) error {
	tx, err := p.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // it wrote nothing
	return do(postgresReader{pgxQuerier(tx.Query)})
}

func (p *postgresBackend) lastRevision(ctx context.Context, known Revision) (Revision, error) {
	last, err := p.lastCommitted(ctx, "tactus_revisions", int64(known))
	return Revision(last), err
}

func (p *postgresBackend) lastEvent(ctx context.Context) (int64, error) {
	return p.lastCommitted(ctx, "tactus_events_id_seq", 0)
}

// withinState hides the column's own index, of which the planner might read far more than
// the state has rows. An index on both would add a sixth to the history's size.
func (*postgresBackend) withinState(column string) string { return column + " + 0" }

// lastCommitted waits for the writes in progress, because numbers from a sequence can
// commit in any order. It only watches their locks, so it delays none of them.
func (p *postgresBackend) lastCommitted(ctx context.Context, sequence string, known int64) (last int64, err error) {
	err = p.pool.QueryRow(ctx, `SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM `+sequence).Scan(&last)
	for writers := []string(nil); err == nil && last > known; time.Sleep(2 * time.Millisecond) {
		err = p.pool.QueryRow(ctx, `
			SELECT array_agg(virtualtransaction) FROM pg_locks
			WHERE locktype = 'advisory' AND classid = $1 AND objid = $2 AND granted
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
				AND ($3::text[] IS NULL OR virtualtransaction = ANY ($3))`, lockSpace, storeLock, writers).Scan(&writers)
		if writers == nil {
			break
		}
	}
	return last, unavailable(err)
}

func (p *postgresBackend) claim(ctx context.Context, kind Kind, now, until time.Time, limit int) ([]recordRow, error) {
	return queryAll(ctx, p, (*recordRow).fields, `
		WITH taken AS (
			SELECT * FROM tactus_records WHERE kind = $1 AND due <= $2 ORDER BY due, id LIMIT $4 FOR UPDATE SKIP LOCKED
		), postponed AS (
			UPDATE tactus_records SET due = $3 WHERE id = ANY (ARRAY(SELECT id FROM taken))
		)
		SELECT id, state, kind, body FROM taken ORDER BY due, id`, kind, now.UnixMilli(), until.UnixMilli(), limit)
}

// write takes two round trips, and one more for each read inside it. Reading a
// locked state is free.
func (p *postgresBackend) write(ctx context.Context, in scope, do func(transaction) error) error {
	conn, err := p.pool.Acquire(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer conn.Release() // which closes a connection that is still in a transaction

	t := &postgresTx{conn: conn, states: map[lookup]stateRow{}, increments: map[countRow]int{}}
	t.postgresReader = postgresReader{t}
	if err = t.begin(ctx, in); err == nil {
		err = do(t)
	}
	if err == nil {
		err = t.commit(ctx)
	}
	if err != nil {
		_, _ = conn.Exec(ctx, `ROLLBACK`)
	}
	return err
}

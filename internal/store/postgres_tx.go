package store

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A postgresTx queues statements until it needs a result, and then sends them in one
// round trip.
type postgresTx struct {
	postgresReader
	conn    *pgxpool.Conn
	pending pgx.Batch

	states       map[lookup]stateRow // those that are locked, with this transaction's changes
	placeholders [][]byte            // the lookups of rows that were inserted only to be locked
	increments   map[countRow]int

	spareIDs  []ID
	allocated int
}

const (
	maxPending = 1024
	countSlots = 16
)

func (t *postgresTx) begin(ctx context.Context, in scope) error {
	t.pending.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	// Whatever the server's setting, a commit must have reached its disk.
	t.pending.Queue(`SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`)
	if in.everything {
		t.pending.Queue(`SELECT pg_advisory_xact_lock($1, $2)`, lockSpace, storeLock)
	} else {
		// A replica that freezes or drops off the network must not keep its locks.
		t.pending.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '10s', true), pg_advisory_xact_lock_shared($1, $2)`, lockSpace, storeLock)
	}
	if len(in.states) > 0 {
		t.lockStates(in.states)
	}
	return in.checkGeneration(ctx, t)
}

// lockStates locks states and reads them. It uses an upsert, which locks a row even
// if it changes nothing, and is the only way to lock a row that does not exist yet.
func (t *postgresTx) lockStates(states []lookup) {
	keys := byteStrings(states)
	t.pending.Queue(`
		INSERT INTO tactus_states (lookup) SELECT DISTINCT unnest($1::bytea[]) ORDER BY 1
		ON CONFLICT (lookup) DO UPDATE SET used = 0 WHERE false`, keys)
	t.pending.Queue(`SELECT id, version, used, lookup FROM tactus_states WHERE lookup = ANY ($1)`, keys).Query(func(rows pgx.Rows) error {
		var r stateRow
		var key []byte
		_, err := pgx.ForEachRow(rows, append(r.fields(), &key), func() error {
			if t.states[lookup(key)] = r; r.id == 0 {
				t.placeholders = append(t.placeholders, slices.Clone(key))
			}
			return nil
		})
		return err
	})
}

func (t *postgresTx) commit(ctx context.Context) error {
	if t.placeholders != nil {
		t.pending.Queue(`DELETE FROM tactus_states WHERE lookup = ANY ($1) AND id = 0`, t.placeholders)
	}
	// Counts are shared between accounts, so they are locked last, and in order.
	slot := rand.N(countSlots)
	for _, c := range slices.SortedFunc(maps.Keys(t.increments), func(a, b countRow) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Name, b.Name)) }) {
		t.pending.Queue(`INSERT INTO tactus_counts AS c VALUES ($1, $2, $3, $4) ON CONFLICT (day, name, slot) DO UPDATE SET n = c.n + $4`, c.Day, c.Name, slot, t.increments[c])
	}
	t.pending.Queue(`COMMIT`).Exec(func(tag pgconn.CommandTag) error {
		if tag.String() != "COMMIT" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return t.flush(ctx)
}

func (t *postgresTx) exec(ctx context.Context, query string, args ...any) error {
	if t.pending.Queue(query, args...); t.pending.Len() < maxPending {
		return nil
	}
	return t.flush(ctx)
}

func (t *postgresTx) flush(ctx context.Context) error {
	batch := t.pending
	t.pending = pgx.Batch{}
	return unavailable(t.conn.SendBatch(ctx, &batch).Close())
}

// query sends the pending statements ahead of its own, in the same round trip.
func (t *postgresTx) query(ctx context.Context, next func() []any, query string, args ...any) error {
	t.pending.Queue(query, args...).Query(func(rows pgx.Rows) error { return scanRows(rows, next) })
	return t.flush(ctx)
}

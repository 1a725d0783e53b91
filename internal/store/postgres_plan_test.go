package store

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

// A restore can leave the planner sure that a table is empty, just before it fills.
func TestPlansMadeForEmptyTablesDoNotReadThemWhole(t *testing.T) {
	const accounts, mostRowsEach = 150, 30
	db, ctx, now := backends["postgres"](t), t.Context(), time.Now()
	s := db.open(t)
	pgtest.Exec(t, db.Database, `VACUUM ANALYZE`)
	query := func(name string, state, record ID) {
		_, listing := selectRecords(ctx, s.backend, ofState, state, Message)
		must.Have(s.State(ctx, name))(t)
		_, claiming := s.Claim(ctx, Session, now, now.Add(time.Hour), 1)
		must.Have(s.backend.idleStates(ctx, state-1, dayOf(now), 1))(t)
		must.Have(s.GetMany(ctx, []string{"absent"}))(t)
		must.Succeed(t, errors.Join(listing, claiming, s.Postpone(ctx, record, now.Add(time.Minute))))
	}
	for range 10 { // a connection keeps a plan from its sixth use
		query("absent", 1, 1)
	}
	for _, name := range numbered(accounts) {
		must.Succeed(t, s.Update(ctx, name, grow))
		record := newRecord(t, s, Session, "")
		record.Due = now
		must.Have(s.GetMany(ctx, []string{name}))(t)
		query(name, commit(t, s, Edit{Name: name, Put: []Record{record}}).id, record.ID)
	}
	for _, conn := range s.backend.(*postgresBackend).pool.AcquireAllIdle(ctx) {
		_, err := conn.Exec(ctx, `SELECT pg_stat_force_next_flush()`)
		conn.Release()
		must.Succeed(t, err)
	}

	rows, err := s.backend.(*postgresBackend).pool.Query(ctx, `SELECT relname::text, seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE n_tup_ins >= $1`, accounts)
	must.Succeed(t, err)
	var table string
	var read int
	tables, err := pgx.ForEachRow(rows, []any{&table, &read}, func() error {
		if read > accounts*mostRowsEach {
			t.Errorf("%d rows of %s were read for each account", read/accounts, table)
		}
		return nil
	})
	if must.Succeed(t, err); tables.RowsAffected() < 3 {
		t.Errorf("there are statistics for only %d tables", tables.RowsAffected())
	}
}

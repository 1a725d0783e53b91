package store

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A clock moves a microsecond at each look, so that entries have an order.
type clock struct{ now time.Time }

func newClock(db *database) *clock {
	c := &clock{time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	db.Now = func() time.Time {
		c.now = c.now.Add(time.Microsecond)
		return c.now
	}
	return c
}

func logLines(t *testing.T, s *Store, q LogQuery) (lines []string) {
	t.Helper()
	for _, e := range collect(t, s.Log(t.Context(), q)) {
		lines = append(lines, strings.Join(strings.Fields(string(e.Action)+" "+e.Account+" "+e.Actor), " "))
	}
	return lines
}

func testLog(t *testing.T, db database) {
	clock := newClock(&db)
	s, ctx := db.open(t), WithActor(t.Context(), "tester")
	must.Succeed(t, s.UpdateMany(ctx, []string{"a", "b"}, grow))
	must.Succeed(t, s.Update(ctx, "a", func(a *Account) error { a.Cache.Model = "recached"; return nil }))
	must.Succeed(t, growByEdit(t, s, "c"))
	must.Succeed(t, growByEdit(t, s, "c"))
	clock.now = clock.now.Add(time.Hour)
	later := clock.now
	must.Succeed(t, s.Note(ctx, Exported, "b"))
	must.Succeed(t, s.Erase(ctx, "b"))
	wantError(t, s.Erase(ctx, "b"), ErrNotFound)

	wantTexts(t, logLines(t, s, LogQuery{}), "enroll a tester", "enroll tester", "enroll c", "export tester", "erase tester")
	wantTexts(t, logLines(t, s, LogQuery{Account: "b"}), "enroll tester", "export tester", "erase tester")
	wantTexts(t, logLines(t, s, LogQuery{Since: later, Actions: []Action{Enrolled, Erased}}), "erase tester")
	must.Succeed(t, s.PruneLog(ctx, later))
	wantTexts(t, logLines(t, s, LogQuery{}), "export tester", "erase tester")
	must.Succeed(t, s.PruneLog(ctx, later.Add(time.Hour)))
	wantTexts(t, logLines(t, s, LogQuery{}), "erase tester")
}

func testRetention(t *testing.T, db database) {
	clock := newClock(&db)
	s := db.open(t)
	visit := func(name string) {
		stamp, err := s.Version(t.Context(), name)
		must.Succeed(t, err)
		commit(t, s, Edit{Name: name, From: stamp, Time: clock.now, Put: []Record{newRecord(t, s, Memory, name)}})
	}
	must.Succeed(t, s.UpdateMany(t.Context(), []string{"idle", "visits", "enrols again", "visited once"}, grow))
	for _, name := range []string{"visited once", "enrols again", "never enrolled"} {
		visit(name)
	}
	clock.now = clock.now.AddDate(0, 0, 10)
	visit("visits")
	visit("new")
	must.Succeed(t, s.Update(t.Context(), "enrols again", grow))
	must.Succeed(t, s.Update(t.Context(), "idle", func(a *Account) error { a.Cache.Model = "recached"; return nil }))

	erased, err := s.EraseUnused(t.Context(), clock.now)
	must.Succeed(t, err)
	if got := contentsOf(t, s); erased != 3 || len(got.accounts) != 2 || got.accounts[0].Name != "enrols again" || len(got.records) != 3 {
		t.Errorf("erased %d, leaving %+v", erased, got)
	}
}

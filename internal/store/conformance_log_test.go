package store

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A clock moves a microsecond at each reading, so that entries have an order.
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
		version, err := s.Version(t.Context(), name)
		must.Succeed(t, err)
		commit(t, s, Edit{Name: name, From: version, Time: clock.now, Put: []Record{newRecord(t, s, Screening, name)}})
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

func testDropUnenrolled(t *testing.T, db database) {
	clock := newClock(&db)
	s, ctx := db.open(t), t.Context()
	visit := func(name string, kinds ...Kind) {
		edit := Edit{Name: name, Time: clock.now, Put: []Record{newRecord(t, s, Screening, name)}}
		for _, kind := range kinds {
			edit.Put = append(edit.Put, newRecord(t, s, kind, name))
		}
		commit(t, s, edit)
	}
	for _, name := range numbered(filled) {
		visit(name)
	}
	visit("enrolled")
	visit("in a session", Session)
	visit("has a message waiting", Message)
	visit("gave presses", Presses)
	must.Succeed(t, s.Update(ctx, "enrolled", grow))
	clock.now = clock.now.AddDate(0, 0, 1)
	visit("recent")

	if dropped := must.Have(s.DropUnenrolled(ctx, clock.now))(t); dropped != filled {
		t.Errorf("dropped %d names, want %d", dropped, filled)
	}
	wantTexts(t, texts(s.Records(ctx, Screening, math.MaxInt64, 100)), "recent", "gave presses", "has a message waiting", "in a session", "enrolled")
	wantTexts(t, logLines(t, s, LogQuery{}), "enroll enrolled")
	if idle := must.Have(s.backend.idleStates(ctx, 0, dayOf(clock.now), 100))(t); len(idle) != 3 {
		t.Errorf("the next call would read %d states, want only the 3 that have no account", len(idle))
	}

	// A name starts afresh after it is dropped, and also after it is erased.
	must.Succeed(t, s.Erase(ctx, "enrolled"))
	visit("enrolled")
	visit(numbered(1)[0])
	if dropped := must.Have(s.DropUnenrolled(ctx, clock.now.AddDate(0, 0, 1)))(t); dropped != 3 {
		t.Errorf("a day later it dropped %d names, want 3", dropped)
	}
}

// A beforeWrite backend runs a function before each write.
type beforeWrite struct {
	backend
	do func()
}

func (b beforeWrite) write(ctx context.Context, in scope, do func(transaction) error) error {
	b.do()
	return b.backend.write(ctx, in, do)
}

func testDropUnenrolledRacingWriters(t *testing.T, db database) {
	s, other, now := db.open(t), db.open(t), time.Now()
	versions := map[string]Version{}
	for _, name := range []string{"comes back", "enrols", "stays away"} {
		versions[name] = commit(t, other, Edit{Name: name, Put: []Record{newRecord(t, other, Screening, name)}})
	}
	s.backend = beforeWrite{s.backend, func() {
		commit(t, other, Edit{Name: "comes back", From: versions["comes back"], Time: now})
		must.Succeed(t, other.Update(t.Context(), "enrols", grow))
	}}
	must.Have(s.DropUnenrolled(t.Context(), now))(t)
	wantTexts(t, texts(s.Records(t.Context(), Screening, math.MaxInt64, 10)), "enrols", "comes back")
	wantError(t, submit(t, other, Edit{Name: "stays away", From: versions["stays away"]}).Wait(t.Context()), ErrConflict)
}

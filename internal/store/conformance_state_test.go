package store

import (
	"errors"
	"math"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func newRecord(t testing.TB, s *Store, kind Kind, data string) Record {
	t.Helper()
	id, err := s.NewID(t.Context())
	must.Succeed(t, err)
	return Record{ID: id, Kind: kind, Data: []byte(data)}
}

func submit(t testing.TB, s *Store, edit Edit) *Commit {
	t.Helper()
	c, err := s.Submit(t.Context(), edit)
	must.Succeed(t, err)
	return c
}

func commit(t testing.TB, s *Store, edit Edit) Version {
	t.Helper()
	c := submit(t, s, edit)
	must.Succeed(t, c.Wait(t.Context()))
	return c.Version
}

func stateOfA(t testing.TB, s *Store) State {
	t.Helper()
	d, err := s.State(t.Context(), "a")
	must.Succeed(t, err)
	return d
}

// texts returns the data of the records that a call returned.
func texts(records []Record, err error) (all []string) {
	if err != nil {
		return []string{err.Error()}
	}
	for _, r := range records {
		all = append(all, string(r.Data))
	}
	return all
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func testStates(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	first, second := newRecord(t, s, Session, "first"), newRecord(t, s, Session, "second")
	version := commit(t, s, Edit{Name: "a", Put: []Record{first, second, newRecord(t, s, Message, "news")}})
	commit(t, other, Edit{Name: "b", Put: []Record{newRecord(t, other, Session, "third")}})
	_, err := s.Get(t.Context(), "a")
	wantError(t, err, ErrNotFound)
	wantTexts(t, texts(s.Records(t.Context(), Session, math.MaxInt64, 2)), "third", "second")
	wantTexts(t, texts(s.Records(t.Context(), Session, second.ID, 2)), "first")

	second.Data = []byte("changed")
	version = commit(t, s, Edit{Name: "a", From: version, Put: []Record{second}, Delete: []ID{first.ID}, Account: &Account{Profile: []byte("p")}})
	d := stateOfA(t, other)
	wantTexts(t, texts(d.Records, nil), "changed")
	if d.Version != version || d.Records[0].Account != "a" || string(get(t, other, "a").Profile) != "p" {
		t.Errorf("got %+v", d)
	}
	_, err = s.Record(t.Context(), Session, first.ID)
	wantError(t, err, ErrNotFound)

	must.Succeed(t, other.Erase(t.Context(), "a"))
	must.Succeed(t, other.Erase(t.Context(), "b")) // never enrolled
	wantError(t, submit(t, s, Edit{Name: "a", From: version, Put: []Record{second}}).Wait(t.Context()), ErrConflict)
	for _, kind := range []Kind{Session, Message} {
		wantTexts(t, texts(s.Records(t.Context(), kind, math.MaxInt64, 10)))
	}
}

func testStaleEditsFail(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	version := commit(t, s, Edit{Name: "a"})
	wantError(t, submit(t, other, Edit{Name: "a"}).Wait(t.Context()), ErrConflict)
	must.Succeed(t, other.Update(t.Context(), "a", grow))

	stale := submit(t, s, Edit{Name: "a", From: version, Count: []string{"n"}, Put: []Record{newRecord(t, s, Session, "stale")}})
	onTop := submit(t, s, Edit{Name: "a", From: stale.Version, Account: &Account{Profile: []byte("lost")}})
	beside := submit(t, s, Edit{Name: "b"})
	wantError(t, stale.Wait(t.Context()), ErrConflict)
	wantError(t, onTop.Wait(t.Context()), ErrConflict)
	must.Succeed(t, beside.Wait(t.Context()))
	counts, err := s.Counts(t.Context(), time.Time{}, farFuture)
	if must.Succeed(t, err); len(counts)+len(stateOfA(t, s).Records) > 0 || string(get(t, s, "a").Profile) != "x" {
		t.Error("a failed edit left something behind")
	}
}

func testAFirstEditNeedsTheProfileItSaw(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	first := func(seen Account) error {
		from := Unmade(must.Have(s.NewID(t.Context()))(t))
		return submit(t, s, Edit{Name: "a", From: from, Seen: &Seen{seen.Profile, stateOfA(t, s).Generation}, Put: []Record{NewHistoryKey(from)}, Account: &Account{Profile: []byte("new")}}).Wait(t.Context())
	}
	wantError(t, first(Account{Profile: []byte("erased since")}), ErrConflict)
	must.Succeed(t, other.Update(t.Context(), "a", grow))
	wantError(t, first(Account{}), ErrConflict)
	if len(stateOfA(t, s).Records) > 0 {
		t.Error("a failed edit left something behind")
	}
	must.Succeed(t, first(get(t, s, "a")))
	if state := stateOfA(t, s); state.Records[0].ID != state.id || string(get(t, s, "a").Profile) != "new" {
		t.Errorf("the edit made %+v", state)
	}
	wantError(t, first(get(t, s, "a")), ErrConflict)
}

func testRacingEdits(t *testing.T, db database) {
	const racers, rounds = 4, 10
	stores, day := []*Store{db.open(t), db.open(t)}, time.Date(2030, 1, 2, 23, 0, 0, 0, time.UTC)
	commit(t, stores[0], Edit{Name: "a", Put: []Record{newRecord(t, stores[0], Screening, "")}})
	var wg sync.WaitGroup
	for i := range racers {
		wg.Go(func() {
			for s, done := stores[i%2], 0; done < rounds; {
				d := stateOfA(t, s)
				d.Records[0].Data = append(d.Records[0].Data, 'x')
				if err := submit(t, s, Edit{Name: "a", From: d.Version, Put: d.Records, Count: []string{"n"}, Time: day}).Wait(t.Context()); !errors.Is(err, ErrConflict) {
					done++
				}
			}
		})
	}
	wg.Wait()
	counts, err := stores[0].Counts(t.Context(), day, farFuture)
	must.Succeed(t, err)
	later, err := stores[0].Counts(t.Context(), day.Add(time.Hour), farFuture)
	must.Succeed(t, err)
	if got := len(stateOfA(t, stores[0]).Records[0].Data); got != racers*rounds || counts["n"] != got || later["n"] != 0 {
		t.Errorf("%d of %d edits survived, counted as %v, and %v the next day", got, racers*rounds, counts, later)
	}
}

func testSchedule(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	at := func(minute int) time.Time { return time.Date(2030, 1, 1, 0, minute, 0, 0, time.UTC) }
	claim := func(s *Store, now int) []string { return texts(s.Claim(t.Context(), Message, at(now), at(now+10), 5)) }
	late, early, session := newRecord(t, s, Message, "late"), newRecord(t, s, Message, "early"), newRecord(t, s, Session, "session")
	late.Due, early.Due, session.Due = at(2), at(1), at(1)
	version := commit(t, s, Edit{Name: "a", Put: []Record{late, early, session}})

	wantTexts(t, claim(s, 0))
	wantTexts(t, claim(s, 2), "early", "late")
	wantTexts(t, claim(other, 2))
	must.Succeed(t, s.Postpone(t.Context(), early.ID, at(30)))
	wantTexts(t, claim(other, 12), "late")
	must.Succeed(t, other.Discard(t.Context(), late.ID))
	wantTexts(t, claim(s, 30), "early")

	session.Due = time.Time{}
	commit(t, s, Edit{Name: "a", From: version, Put: []Record{session}})
	wantTexts(t, texts(s.Claim(t.Context(), Session, at(1), at(2), 5)), "session")
}

func testAPIKeys(t *testing.T, db database) {
	s, other := db.open(t), db.open(t)
	key := APIKey{"id", "label", time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	has := func(secret string) bool {
		found, err := other.HasKey(t.Context(), secret)
		must.Succeed(t, err)
		return found
	}
	must.Succeed(t, s.AddKey(t.Context(), key, "secret"))
	if keys, err := other.Keys(t.Context()); err != nil || !reflect.DeepEqual(keys, []APIKey{key}) || !has("secret") || has("secreT") {
		t.Errorf("got keys %v, %v", keys, err)
	}
	if must.Succeed(t, s.RevokeKey(t.Context(), "id")); has("secret") {
		t.Error("a revoked key works")
	}
	wantError(t, s.RevokeKey(t.Context(), "id"), ErrNotFound)
}

var farFuture = time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)

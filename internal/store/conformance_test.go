package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

// A database is the options that lead to one store.
type database Options

// open connects to it anew, as another process would.
func (d database) open(t testing.TB) *Store {
	t.Helper()
	s, err := Open(t.Context(), Options(d))
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	return s
}

func (d database) withKeys(key, next *Key) database {
	d.Key, d.NewKey = key, next
	return d
}

// Each of these makes an empty database.
var backends = map[string]func(testing.TB) database{
	"sqlite":   func(t testing.TB) database { return database{Dir: t.TempDir(), Key: &Key{1}} },
	"postgres": func(t testing.TB) database { return database{Database: pgtest.URL(t), Key: &Key{1}} },
}

// TestConformance holds each backend to the Store's promises.
func TestConformance(t *testing.T) {
	for name, test := range map[string]func(*testing.T, database){
		"round trip":                            testRoundTrip,
		"failure writes nothing":                testFailureWritesNothing,
		"no change writes nothing":              testNoChangeWritesNothing,
		"racing updates":                        testRacingUpdates,
		"agrees with a map":                     testAgreesWithMap,
		"writing while streaming":               testWritingWhileStreaming,
		"a first edit needs the profile it saw": testAFirstEditNeedsTheProfileItSaw,
		"states":                                testStates,
		"stale edits fail":                      testStaleEditsFail,
		"racing edits":                          testRacingEdits,
		"schedule":                              testSchedule,
		"api keys":                              testAPIKeys,
		"edits racing updates":                  testEditsRacingUpdates,
		"following racing writers":              testFollowingRacingWriters,
		"racing to make the store":              testRacingToMakeTheStore,
		"only the right key opens":              testOnlyTheRightKeyOpens,
		"log":                                   testLog,
		"dropping unenrolled names":             testDropUnenrolled,
		"dropping races writers":                testDropUnenrolledRacingWriters,
		"a caller giving up is no outage":       testGivingUpIsNoOutage,
		"a stalled shared write is an outage":   testStalledSharedWriteIsAnOutage,
		"retention":                             testRetention,
		"rotation under load":                   testRotationUnderLoad,
		"rotation cut short":                    testRotationCutShort,
		"damaged rows harm no others":           testDamagedRowsHarmNoOthers,
		"backup replaces only its like":         testBackupReplacesOnlyItsLike,
		"backup is of one moment":               testBackupIsOfOneMoment,
		"restore over a live store":             testRestoreOverLiveStore,
		"failed restore changes nothing":        testFailedRestoreChangesNothing,
	} {
		for kind, newDatabase := range backends {
			t.Run(kind+"/"+name, func(t *testing.T) { test(t, newDatabase(t)) })
		}
		t.Run("pgbouncer/"+name, func(t *testing.T) { test(t, pooled(t, 3)) })
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func (s *Store) Update(ctx context.Context, name string, edit func(*Account) error) error {
	return s.UpdateMany(ctx, []string{name}, edit)
}

func get(t testing.TB, s *Store, name string) Account {
	t.Helper()
	a, err := s.Get(t.Context(), name)
	must.Succeed(t, err)
	return a
}

func collect[T any](t testing.TB, seq iter.Seq2[T, error]) []T {
	t.Helper()
	var all []T
	for item, err := range seq {
		must.Succeed(t, err)
		all = append(all, item)
	}
	return all
}

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("person-%06d", i)
	}
	return names
}

func grow(a *Account) error {
	a.Profile = append(a.Profile, 'x')
	return nil
}

func testRoundTrip(t *testing.T, db database) {
	const name = "Zoë'; --\x00\xff"
	s, start := db.open(t), time.Now().Truncate(time.Millisecond)
	must.Succeed(t, s.Update(t.Context(), name, func(a *Account) error {
		if a.Name != name || !a.Created.IsZero() {
			t.Errorf("a new account arrived as %+v", a)
		}
		*a = Account{Profile: []byte("profile"), Cache: Cache{"old", []byte("vectors")}}
		return nil
	}))
	first := get(t, db.open(t), name)
	if string(first.Profile) != "profile" || string(first.Cache.Vectors) != "vectors" || first.Cache.Model != "old" ||
		first.Created.Before(start) || !first.Updated.Equal(first.Created) {
		t.Errorf("read back %+v", first)
	}

	time.Sleep(2 * time.Millisecond)
	must.Succeed(t, s.Update(t.Context(), name, func(a *Account) error { a.Cache.Model = "new"; return nil }))
	if a := get(t, s, name); a.Cache.Model != "new" || !a.Updated.Equal(first.Updated) {
		t.Errorf("after a new cache: %+v", a)
	}
	must.Succeed(t, s.Update(t.Context(), name, func(a *Account) error { a.Profile[0] = 'P'; return nil }))
	if a := get(t, s, name); string(a.Profile) != "Profile" || !a.Updated.After(first.Updated) || !a.Created.Equal(first.Created) {
		t.Errorf("after an edit in place: %+v", a)
	}
}

func testFailureWritesNothing(t *testing.T, db database) {
	s, refusal := db.open(t), errors.New("refused")
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	wantError(t, s.UpdateMany(t.Context(), []string{"a", "b", "c"}, func(a *Account) error {
		if a.Name == "c" {
			return refusal
		}
		return grow(a)
	}), refusal)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wantError(t, s.Update(ctx, "d", func(a *Account) error { cancel(); return grow(a) }), context.Canceled)

	must.Succeed(t, s.Update(t.Context(), "a", grow))
	if all := accountsOf(t, s); len(all) != 1 || string(all[0].Profile) != "xx" {
		t.Errorf("the store holds %+v", all)
	}
}

func testNoChangeWritesNothing(t *testing.T, db database) {
	s := db.open(t)
	must.Succeed(t, s.Update(t.Context(), "a", grow))
	since := collect(t, s.Changes(t.Context(), 0))[0].Revision
	must.Succeed(t, s.UpdateMany(t.Context(), []string{"a", "b"}, func(*Account) error { return nil }))
	if changes := collect(t, s.Changes(t.Context(), since)); len(changes) != 0 {
		t.Errorf("got changes %+v", changes)
	}
	_, err := s.Get(t.Context(), "b")
	wantError(t, err, ErrNotFound)
}

func testRacingUpdates(t *testing.T, db database) {
	const racers, rounds = 6, 15
	stores := []*Store{db.open(t), db.open(t)}
	var wg sync.WaitGroup
	for i := range racers {
		wg.Go(func() {
			s, own := stores[i%len(stores)], fmt.Sprint(i)
			for range rounds {
				if err := errors.Join(s.UpdateMany(t.Context(), []string{"shared", own}, grow), s.Erase(t.Context(), own)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if got := len(get(t, stores[0], "shared").Profile); got != racers*rounds {
		t.Errorf("%d of %d updates survived", got, racers*rounds)
	}
}

// testAgreesWithMap writes at random through one connection while an index
// follows through another.
func testAgreesWithMap(t *testing.T, db database) {
	writer, reader := db.open(t), db.open(t)
	rng, names := rand.New(rand.NewPCG(1, 2)), numbered(12)
	want, index := map[string]string{}, map[ID]Change{}
	var since Revision
	for step := range 150 {
		name := names[rng.IntN(len(names))]
		if _, exists := want[name]; rng.IntN(3) > 0 {
			want[name] = fmt.Sprint(step)
			must.Succeed(t, writer.Update(t.Context(), name, func(a *Account) error { a.Cache.Model = want[name]; return nil }))
		} else if exists {
			must.Succeed(t, writer.Erase(t.Context(), name))
			delete(want, name)
		} else {
			wantError(t, writer.Erase(t.Context(), name), ErrNotFound)
		}
		if rng.IntN(4) > 0 {
			continue
		}

		for _, change := range collect(t, reader.Changes(t.Context(), since)) {
			index[change.ID], since = change, change.Revision
			if change.Erased {
				delete(index, change.ID)
			}
		}
		indexed := map[string]string{}
		for _, change := range index {
			indexed[change.Name] += change.Cache.Model
		}
		if !maps.Equal(indexed, want) {
			t.Fatalf("step %d: the index holds %v, want %v", step, indexed, want)
		}
		listed := accountsOf(t, reader)
		if !slices.EqualFunc(listed, slices.Sorted(maps.Keys(want)), func(a Account, name string) bool {
			return a.Name == name && a.Cache.Model == want[name]
		}) {
			t.Fatalf("step %d: listed %v, want %v", step, listed, want)
		}
	}
}

func testWritingWhileStreaming(t *testing.T, db database) {
	s, names := db.open(t), numbered(2*rowsPerRead+10)
	must.Succeed(t, s.UpdateMany(t.Context(), names, func(a *Account) error { a.Cache.Vectors = []byte(a.Name); return nil }))
	live := map[ID]bool{}
	for change, err := range s.Changes(t.Context(), 0) {
		must.Succeed(t, err)
		if !bytes.Equal(change.Cache.Vectors, []byte(change.Name)) {
			t.Fatalf("got %+v", change)
		}
		if change.Name == names[0] {
			must.Succeed(t, s.Erase(t.Context(), change.Name))
		}
		if live[change.ID] = true; change.Erased {
			delete(live, change.ID)
		}
	}
	if len(live) != len(names)-1 {
		t.Errorf("saw %d live accounts, want %d", len(live), len(names)-1)
	}
}

func accountsOf(t *testing.T, s *Store) []Account {
	t.Helper()
	return collect(t, ListWhole(t.Context(), s, func(a Account) (Account, error) { return a, nil }))
}

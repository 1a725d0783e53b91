package store

import (
	"errors"
	"fmt"
	"sync"
	"testing"
)

// race runs do for each of n racers at once.
func race(t *testing.T, n int, do func(racer int) error) {
	t.Helper()
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			if err := do(i); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

// growByEdit adds a byte to a name's profile and one to its record, as a session would.
func growByEdit(t *testing.T, s *Store, name string) error {
	for {
		d, err := s.State(t.Context(), name)
		if err != nil {
			return err
		}
		edit := Edit{Name: name, From: d.Version, Put: d.Records, Time: s.options.Now()}
		if len(d.Records) == 0 {
			edit.Put = []Record{newRecord(t, s, Screening, "")}
		} else {
			a, err := s.Get(t.Context(), name)
			if ignoreNotFound(err) != nil {
				return err
			}
			edit.Put[0].Data, edit.Account = append(edit.Put[0].Data, 'x'), &Account{Profile: append(a.Profile, 'x')}
		}
		err = submit(t, s, edit).Wait(t.Context())
		if !errors.Is(err, ErrConflict) && (err != nil || edit.Account != nil) {
			return err
		}
	}
}

// testEditsRacingUpdates takes new names, whose states are made in the race.
func testEditsRacingUpdates(t *testing.T, db database) {
	const racers = 4
	stores, names := []*Store{db.open(t), db.open(t)}, numbered(30)
	for _, name := range names {
		race(t, racers, func(i int) error {
			if i < racers/2 {
				return growByEdit(t, stores[i%2], name)
			}
			return stores[i%2].Update(t.Context(), name, grow)
		})
		if got := len(get(t, stores[0], name).Profile); got != racers {
			t.Fatalf("%d of %d writes survived", got, racers)
		}
	}
}

// testFollowingRacingWriters fails if a revision can appear below one already seen.
func testFollowingRacingWriters(t *testing.T, db database) {
	const writers, rounds = 4, 20
	s, follower, seen := db.open(t), db.open(t), map[string]bool{}
	var since Revision
	follow := func() {
		for _, change := range collect(t, follower.Changes(t.Context(), since)) {
			seen[change.Name], since = true, change.Revision
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		race(t, writers, func(i int) (err error) {
			for round := range rounds {
				err = errors.Join(err, s.UpdateMany(t.Context(), []string{fmt.Sprint(i, "a", round), fmt.Sprint(i, "b", round)}, grow))
			}
			return err
		})
	}()
	for writing := true; writing; follow() {
		select {
		case <-done:
			writing = false
		default:
		}
	}
	if len(seen) != 2*writers*rounds {
		t.Errorf("saw %d of %d accounts", len(seen), 2*writers*rounds)
	}
}

func testRacingToMakeTheStore(t *testing.T, db database) {
	const racers = 4
	race(t, racers, func(int) error {
		s, err := Open(t.Context(), Options(db))
		if err != nil {
			return err
		}
		return errors.Join(s.Update(t.Context(), "a", grow), s.Close())
	})
	if got := len(get(t, db.open(t), "a").Profile); got != racers {
		t.Errorf("%d of %d updates survived", got, racers)
	}
}

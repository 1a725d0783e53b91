package tactus_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/store"
)

func TestDuplicatesOutlastTheirCallerButNotAnErasure(t *testing.T) {
	engine := openIn(t, tactus.Config{})
	pairs := func() (names [][2]string) {
		for _, p := range must.Have(engine.Duplicates(store.WithActor(t.Context(), "the dean")))(t).Pairs {
			names = append(names, p.Accounts)
		}
		return names
	}
	if got := pairs(); got != nil {
		t.Errorf("an empty store has the pairs %v", got)
	}
	enrollCrowd(t, engine, 30)
	must.Have(engine.Enroll(t.Context(), "again", crowd.Session(3, 1, 900)))(t)

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := engine.Duplicates(gone); !errors.Is(err, context.Canceled) {
		t.Errorf("a caller who has gone got %v", err)
	}
	if got := pairs(); !slices.Equal(got, [][2]string{{"again", nameOf(3)}}) {
		t.Errorf("got the pairs %v", got)
	}
	if err := engine.Erase(t.Context(), "again"); err != nil {
		t.Fatal(err)
	}
	if got := pairs(); got != nil {
		t.Errorf("after the erasure, got the pairs %v", got)
	}

	logged := 0
	for entry, err := range admin.Of(engine).Store.Log(t.Context(), store.LogQuery{Actions: []store.Action{store.Searched}}) {
		if logged++; err != nil || entry.Actor != "the dean" || !entry.Valid() {
			t.Errorf("the log has %+v, %v", entry, err)
		}
	}
	if logged != 3 {
		t.Errorf("3 results were seen, and %d logged", logged)
	}
}

// The store takes some minutes to fill. One account in a thousand has a second.
func BenchmarkDuplicatesOf100000(b *testing.B) {
	const accounts, perTransaction, planted = 100_000, 1000, 100
	engine := openIn(b, tactus.Config{})
	for first := 0; first < accounts; first += perTransaction {
		samples := make([]tactus.Sample, perTransaction)
		parallel.For(len(samples), func(i int) {
			samples[i] = tactus.Sample{Account: nameOf(first + i), Typing: crowd.Session(first+i, 0, 600)}
		})
		samples[1] = tactus.Sample{Account: nameOf(first) + " again", Typing: crowd.Session(first, 1, 600)}
		must.Have(engine.EnrollAll(b.Context(), samples))(b)
	}
	for b.Loop() {
		found, wrong := countPlanted(must.Have(engine.Duplicates(b.Context()))(b))
		b.ReportMetric(100*float64(found)/planted, "%found")
		b.ReportMetric(float64(wrong), "false")
	}
}

// countPlanted returns how many pairs are of a name and the same name "again", and how many are not.
func countPlanted(d tactus.Duplicates) (found, wrong int) {
	for _, p := range d.Pairs {
		if p.Accounts[1] == p.Accounts[0]+" again" {
			found++
		}
	}
	return found, len(d.Pairs) - found
}

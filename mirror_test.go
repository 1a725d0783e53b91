package tactus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
)

// An interrupter cancels its reader at the first change.
type interrupter struct {
	view
	cancel func()
}

func (i interrupter) apply(change store.Change) error {
	i.cancel()
	return i.view.apply(change)
}

func TestErasureDoesNotWaitForAFirstReading(t *testing.T) {
	check := func(err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	e, err := Open(t.Context(), Config{Dir: t.TempDir()})
	check(err, nil)
	defer func() { check(e.Close(), nil) }()
	names := make([]string, 2500)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	check(e.store.UpdateMany(t.Context(), names, func(a *store.Account) error { a.Profile = []byte{0}; return nil }), nil)

	r := e.roster
	ctx, cancel := context.WithCancel(t.Context())
	r.view = interrupter{r, cancel}
	check(r.catchUp(ctx), context.Canceled)
	read := len(r.entries)
	if read == 0 || read == len(names) {
		t.Fatalf("an interrupted reading kept %d names", read)
	}

	check(errors.Join(e.Erase(t.Context(), names[0]), e.Erase(t.Context(), names[len(names)-1])), nil)
	if len(r.entries) != read-1 || slices.ContainsFunc(r.entries, func(e rosterEntry) bool { return e.name == names[0] }) {
		t.Errorf("erasing one of %d names left %d", read, len(r.entries))
	}
	page, err := e.FindAccounts(t.Context(), "", "", 1)
	if check(err, nil); page.Total != len(names)-2 {
		t.Errorf("found %d accounts, want %d", page.Total, len(names)-2)
	}

	must.Succeed(t, r.turn.Acquire(t.Context(), 1))
	ctx, cancel = context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = e.FindAccounts(ctx, "", "", 1)
	check(err, context.DeadlineExceeded)
}

func TestRosterPagesAreTheSortedNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.StringMatching(`[a-c]{1,4}`), rapid.ID).Draw(t, "names")
		limit, r := rapid.IntRange(1, 5).Draw(t, "limit"), newRoster(nil)
		for i, name := range names {
			_ = r.apply(store.Change{ID: store.ID(i), Name: name})
		}
		page := r.find("", "", limit)
		got := page.Names
		for page.Next != "" {
			page = r.find("", page.Next, limit)
			got = append(got, page.Names...)
		}
		if slices.Sort(names); !slices.Equal(got, names) || page.Total != len(names) {
			t.Fatalf("got %v of %d, want %v", got, page.Total, names)
		}
	})
}

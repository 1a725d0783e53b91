package search

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

const width = 16

// axes is a model whose profiles and caches list the axes that an account's vectors lie along.
func axes(key string) Vectors {
	return Vectors{
		Key: key, Width: width,
		Of: func(cache []byte) (vectors [][]byte) {
			for _, axis := range cache {
				vectors = append(vectors, make([]byte, width))
				vectors[len(vectors)-1][axis] = 1
			}
			return vectors
		},
		Rebuild: func(a store.Account) (store.Cache, error) { return store.Cache{Model: key, Vectors: a.Profile}, nil },
	}
}

// onEachStore gives test two connections to one store, as two processes would have.
func onEachStore(t *testing.T, test func(t *testing.T, reader, writer *store.Store)) {
	for kind, options := range map[string]func(*testing.T) store.Options{
		"sqlite":   func(t *testing.T) store.Options { return store.Options{Dir: t.TempDir()} },
		"postgres": func(t *testing.T) store.Options { return store.Options{Database: pgtest.URL(t), Key: &store.Key{1}} },
	} {
		t.Run(kind, func(t *testing.T) {
			o := options(t)
			reader, writer := must.Have(store.Open(t.Context(), o))(t), must.Have(store.Open(t.Context(), o))(t)
			defer func() { must.Succeed(t, errors.Join(reader.Close(), writer.Close())) }()
			test(t, reader, writer)
		})
	}
}

func enroll(t *testing.T, s *store.Store, profile []byte, names ...string) {
	t.Helper()
	must.Succeed(t, s.UpdateMany(t.Context(), names, func(a *store.Account) error {
		a.Profile, a.Cache = profile, store.Cache{Model: "first", Vectors: profile}
		return nil
	}))
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(i))
	}
	return names
}

// wantNearest searches with a query that is nearest to axis 0, then to 1, then to 2.
func wantNearest(t *testing.T, x *Index, among int, want ...string) {
	t.Helper()
	query := make([]byte, width)
	copy(query, []byte{80, 48, 36})
	accounts, gotAmong, err := x.Nearest(t.Context(), query, 2)
	must.Succeed(t, err)
	var got []string
	for _, a := range accounts {
		if got = append(got, a.Name); len(a.Profile) == 0 || a.Cache.Model != x.vectors.Key {
			t.Errorf("got the account %+v", a)
		}
	}
	if !slices.Equal(got, want) || gotAmong != among {
		t.Errorf("got %q among %d, want %q among %d", got, gotAmong, want, among)
	}
}

func TestNearestFollowsOtherProcesses(t *testing.T) {
	onEachStore(t, func(t *testing.T, reader, writer *store.Store) {
		x := New(reader, axes("first"))
		wantNearest(t, x, 0)
		enroll(t, writer, []byte{2}, "ann")
		enroll(t, writer, []byte{1}, "bob")
		enroll(t, writer, []byte{5, 0}, "cy")
		wantNearest(t, x, 3, "cy", "bob")
		must.Succeed(t, writer.Erase(t.Context(), "cy"))
		wantNearest(t, x, 2, "bob", "ann")
		enroll(t, writer, []byte{0}, "ann")
		wantNearest(t, x, 2, "ann", "bob")
	})
}

func TestANewModelRebuildsEachCacheOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, reader, writer *store.Store) {
		const accounts = cachesPerTransaction + 3
		enroll(t, writer, []byte{5}, numbered(accounts-2)...)
		enroll(t, writer, []byte{1}, "ann")
		enroll(t, writer, []byte{0}, "bob")
		second, rebuilt := axes("second"), 0
		second.Rebuild = func(a store.Account) (store.Cache, error) {
			rebuilt++
			return axes("second").Rebuild(a)
		}
		wantNearest(t, New(reader, second), accounts, "bob", "ann")
		wantNearest(t, New(writer, second), accounts, "bob", "ann")
		if rebuilt != accounts {
			t.Errorf("%d caches were rebuilt for %d accounts", rebuilt, accounts)
		}
	})
}

func TestFindFollowsOtherProcesses(t *testing.T) {
	onEachStore(t, func(t *testing.T, reader, writer *store.Store) {
		x := New(reader, axes("first"))
		expect := func(part, after string, want Page) {
			t.Helper()
			if got, err := x.Find(t.Context(), part, after, 2); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q after %q: got %+v, %v; want %+v", part, after, got, err, want)
			}
		}
		enroll(t, writer, []byte{0}, "joanna", "Ann", "bob", "hannah")
		expect("", "", Page{Names: []string{"Ann", "bob"}, Total: 4, Next: "bob"})
		expect("", "bob", Page{Names: []string{"hannah", "joanna"}, Total: 4})
		expect("aNN", "", Page{Names: []string{"Ann", "hannah"}, Total: 3, Next: "hannah"})

		must.Succeed(t, errors.Join(writer.Erase(t.Context(), "Ann"), writer.Erase(t.Context(), "hannah")))
		enroll(t, writer, []byte{1}, "hannah", "joanna")
		expect("ann", "", Page{Names: []string{"hannah", "joanna"}, Total: 2})
	})
}

func TestErasureDoesNotWaitForTheIndexToFill(t *testing.T) {
	onEachStore(t, func(t *testing.T, reader, writer *store.Store) {
		names, x := numbered(1100), New(reader, axes("first"))
		enroll(t, writer, []byte{0}, names...)

		ctx, cancel := context.WithCancel(t.Context())
		x.names.feed.apply = func(change store.Change) error {
			cancel()
			return x.names.apply(change)
		}
		_, err := x.Find(ctx, "", "", 1)
		read := len(x.names.entries)
		if !errors.Is(err, context.Canceled) || read == 0 || read == len(names) {
			t.Fatalf("an interrupted search kept %d names; %v", read, err)
		}

		must.Succeed(t, errors.Join(writer.Erase(t.Context(), names[0]), writer.Erase(t.Context(), names[len(names)-1]), x.ForgetErased(t.Context())))
		if left := x.names.entries; len(left) != read-1 || slices.ContainsFunc(left, func(e nameEntry) bool { return e.name == names[0] }) {
			t.Errorf("erasing one of %d names left %d", read, len(left))
		}
		if page := must.Have(x.Find(t.Context(), "", "", 1))(t); page.Total != len(names)-2 {
			t.Errorf("found %d accounts, want %d", page.Total, len(names)-2)
		}
	})
}

func TestADeadlineEndsTheWaitForAnotherSearch(t *testing.T) {
	x := New(nil, axes("first"))
	must.Succeed(t, x.names.feed.lock.Acquire(t.Context(), 1))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := x.Find(ctx, "", "", 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestPagesAreTheSortedNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.StringMatching(`[a-c]{1,4}`), rapid.ID).Draw(t, "names")
		limit, n := rapid.IntRange(1, 5).Draw(t, "limit"), newNameIndex(nil)
		for i, name := range names {
			_ = n.apply(store.Change{ID: store.ID(i), Name: name})
		}
		page := n.find("", "", limit)
		got := page.Names
		for page.Next != "" {
			page = n.find("", page.Next, limit)
			got = append(got, page.Names...)
		}
		if slices.Sort(names); !slices.Equal(got, names) || page.Total != len(names) {
			t.Fatalf("got %v of %d, want %v", got, page.Total, names)
		}
	})
}

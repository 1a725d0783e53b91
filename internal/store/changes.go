package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

// A Revision is a point in the store's history. Zero comes before everything.
type Revision int64

// A Change is the latest content of an account, without its profile. An erased
// account has only an ID and a Revision, and a damaged one counts as erased.
type Change struct {
	ID       ID
	Revision Revision
	Erased   bool
	Name     string
	Cache    Cache

	Created, Updated time.Time
}

// Changes yields, oldest first, the accounts written or erased after since.
// From zero that is every account. To follow the store, call it again with the
// last Revision seen. The loop's body may write to the store; an account that
// is written during the loop can appear twice.
func (s *Store) Changes(ctx context.Context, since Revision) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for after, more := since, true; more; {
			var err error
			more, err = s.SomeChanges(ctx, after, func(change Change) error {
				if after = change.Revision; !yield(change, nil) {
					return errStopped
				}
				return nil
			})
			if err != nil && !errors.Is(err, errStopped) {
				yield(Change{}, err)
			}
		}
	}
}

// Latest returns a revision that every later change will be above.
func (s *Store) Latest(ctx context.Context) (Revision, error) { return s.backend.lastRevision(ctx, 0) }

// One call of SomeChanges takes about a tenth of a second, and a few of the database's connections.
const pagesPerCall, pagesAhead = 32, 3

// SomeChanges calls do with the first of [Store.Changes], and reports whether there may
// be more. Later pages are read and decrypted on other cores meanwhile.
func (s *Store) SomeChanges(ctx context.Context, since Revision, do func(Change) error) (more bool, _ error) {
	last, err := s.backend.lastRevision(ctx, since)
	if err != nil {
		return false, err
	}
	var readers sync.WaitGroup
	defer readers.Wait()
	var ahead []func() ([]Change, error)
	for begun := 0; ; ahead = ahead[1:] {
		for ; since < last && begun < pagesPerCall && len(ahead) < pagesAhead; begun++ {
			after := since
			end, err := s.pageEnd(ctx, after, last)
			if err != nil {
				return false, err
			}
			page := sync.OnceValues(func() ([]Change, error) { return s.readChanges(ctx, after, end) })
			readers.Go(func() { _, _ = page() })
			ahead, since = append(ahead, page), end
		}
		if len(ahead) == 0 {
			return begun > 1, nil // A long read is followed by one of what was written meanwhile.
		}
		changes, err := ahead[0]()
		err = cmp.Or(err, unavailable(ctx.Err()))
		for i := 0; i < len(changes) && err == nil; i++ {
			err = do(changes[i])
		}
		if err != nil {
			return false, err
		}
	}
}

// pageEnd returns the highest revision in the page that follows after. Rows can only
// leave that page, since whatever is written from now on comes after last.
func (s *Store) pageEnd(ctx context.Context, after, last Revision) (Revision, error) {
	if last-after <= rowsPerRead {
		return last, nil
	}
	end, err := s.backend.nthRevision(ctx, after, rowsPerRead)
	if errors.Is(err, sql.ErrNoRows) {
		return last, nil
	}
	return min(end, last), err
}

func (s *Store) readChanges(ctx context.Context, after, last Revision) ([]Change, error) {
	return readIntact(ctx, s, func(k *keyring) (_ []Change, damage error) {
		rows, err := s.backend.changed(ctx, after, last, false, rowsPerRead)
		changes := make([]Change, len(rows))
		for i, r := range rows {
			changes[i], damage = k.openChange(r)
			err = cmp.Or(err, damage)
		}
		return changes, err
	})
}

// accountPages calls do with the rows of the accounts that exist, up to a revision.
func accountPages(ctx context.Context, from reader, last Revision, withProfiles bool, do func([]row) error) error {
	next := func(after row) ([]row, error) {
		return from.changed(ctx, after.revision, last, withProfiles, rowsPerWrite)
	}
	return pages(row{}, next, func(rows []row) error {
		if rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.head) == 0 }); len(rows) == 0 {
			return nil
		}
		return do(rows)
	})
}

func (k *keyring) openChange(r row) (Change, error) {
	if len(r.head) == 0 {
		return Change{ID: r.id, Revision: r.revision, Erased: true}, nil
	}
	a, err := k.openAccount(r)
	return Change{r.id, r.revision, err != nil, a.Name, a.Cache, a.Created, a.Updated}, err
}

// List yields what describe makes of every account, sorted by name. The database cannot
// sort encrypted names, so they are held in memory, each with what keep takes from its
// change. Accounts are described a few at a time, on all cores, and describe may read them.
func List[K, T any](ctx context.Context, s *Store, keep func(Change) K, describe func(name string, kept K) (T, error)) iter.Seq2[T, error] {
	type entry struct {
		name     string
		revision Revision
		kept     K
	}
	return func(yield func(T, error) bool) {
		var all []entry
		for change, err := range s.Changes(ctx, 0) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			if !change.Erased {
				all = append(all, entry{change.Name, change.Revision, keep(change)})
			}
		}
		// Of an account that was written meanwhile, the latest change stays.
		slices.SortFunc(all, func(a, b entry) int {
			return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(b.revision, a.revision))
		})
		for batch := range slices.Chunk(slices.CompactFunc(all, func(a, b entry) bool { return a.name == b.name }), rowsPerWrite) {
			items, errs := make([]T, len(batch)), make([]error, len(batch))
			parallel.For(len(batch), func(i int) { items[i], errs[i] = describe(batch[i].name, batch[i].kept) })
			for i, err := range errs {
				if err != nil && ignoreNotFound(s.SkipDamage(err)) == nil {
					continue // damaged, or erased meanwhile
				}
				if !yield(items[i], err) || err != nil {
					return
				}
			}
		}
	}
}

// ListWhole is [List] for descriptions that need the profile.
func ListWhole[T any](ctx context.Context, s *Store, describe func(Account) (T, error)) iter.Seq2[T, error] {
	return List(ctx, s, func(Change) (nothing struct{}) { return }, func(name string, _ struct{}) (T, error) {
		account, err := s.Get(ctx, name)
		if err != nil {
			return *new(T), err
		}
		return describe(account)
	})
}

package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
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
	Updated  time.Time
}

// Changes yields, oldest first, the accounts written or erased after since.
// From zero that is every account. To follow the store, call it again with the
// last Revision seen. The loop's body may write to the store; an account that
// is written during the loop can appear twice.
func (s *Store) Changes(ctx context.Context, since Revision) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for after := since; ; {
			changes, more, err := s.PageOfChanges(ctx, after)
			if err != nil {
				yield(Change{}, err)
				return
			}
			for _, change := range changes {
				if !yield(change, nil) {
					return
				}
				after = change.Revision
			}
			if !more {
				return
			}
		}
	}
}

// Latest returns a revision that every later change will be above.
func (s *Store) Latest(ctx context.Context) (Revision, error) { return s.backend.lastRevision(ctx, 0) }

// PageOfChanges returns the first page of [Store.Changes], and whether there may be
// more.
func (s *Store) PageOfChanges(ctx context.Context, since Revision) (_ []Change, more bool, _ error) {
	changes, err := readIntact(ctx, s, func(k *keyring) ([]Change, error) {
		last, err := s.backend.lastRevision(ctx, since)
		if err != nil || last <= since {
			return nil, err
		}
		rows, err := s.backend.changed(ctx, since, last, false, rowsPerRead)
		if err != nil {
			return nil, err
		}
		changes, errs := make([]Change, len(rows)), make([]error, len(rows))
		parallel.For(len(rows), func(i int) { changes[i], errs[i] = k.openChange(rows[i]) })
		return changes, cmp.Or(errs...)
	})
	if err != nil {
		return nil, false, err
	}
	return changes, len(changes) == rowsPerRead, nil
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
	return Change{r.id, r.revision, err != nil, a.Name, a.Cache, a.Updated}, err
}

// List yields what describe makes of every account, sorted by name. The database
// cannot sort encrypted names, so they are held in memory; profiles are read and
// described a few at a time, on all cores.
func List[T any](ctx context.Context, s *Store, describe func(Account) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var names []string
		for change, err := range s.Changes(ctx, 0) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			if !change.Erased {
				names = append(names, change.Name)
			}
		}
		slices.Sort(names)
		for batch := range slices.Chunk(slices.Compact(names), rowsPerWrite) {
			items, errs := make([]T, len(batch)), make([]error, len(batch))
			parallel.For(len(batch), func(i int) {
				var account Account
				if account, errs[i] = s.Get(ctx, batch[i]); errs[i] == nil {
					items[i], errs[i] = describe(account)
				}
			})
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

package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// EraseUnused erases every name whose profile and state have not changed on or
// after the day of since, and returns how many. It reads every account.
func (s *Store) EraseUnused(ctx context.Context, since time.Time) (erased int, err error) {
	day := dayOf(since)
	for change, err := range s.Changes(ctx, 0) {
		var gone bool
		if err == nil && !change.Erased && dayOf(change.Updated) < day {
			gone, err = s.eraseIfUnused(ctx, change.Name, day)
		}
		if s.SkipDamage(err) != nil {
			return erased, err
		}
		if gone {
			erased++
		}
	}
	unenrolled, err := s.removeUnenrolled(ctx, day, func(tx transaction, k *keyring, name string, _ idleRow) (bool, error) {
		return true, s.erase(ctx, tx, k, name)
	})
	if erased += unenrolled; erased > 0 {
		err = errors.Join(err, s.purge(ctx, "the unused accounts are gone"))
	}
	return erased, err
}

func (s *Store) eraseIfUnused(ctx context.Context, name string, day int64) (unused bool, err error) {
	// Checking outside a transaction first saves a write for each account that is in use.
	unused, err = withKeys(ctx, s, func(k *keyring) (bool, error) { return isUnused(ctx, s.backend, k, name, day) })
	if err == nil && unused {
		err = s.write(ctx, []string{name}, func(tx transaction, k *keyring) (err error) {
			if unused, err = isUnused(ctx, tx, k, name, day); err != nil || !unused {
				return err
			}
			return s.erase(ctx, tx, k, name)
		})
	}
	return err == nil && unused, ignoreNotFound(err)
}

func isUnused(ctx context.Context, from reader, k *keyring, name string, day int64) (bool, error) {
	state, err := from.state(ctx, k.stateLookup(name))
	if err != nil || state.used >= day {
		return false, err
	}
	a, _, err := k.readAccount(ctx, from, name)
	return dayOf(a.Updated) < day, err
}

// DropUnenrolled deletes the state of every name that has no account, no record
// but of the kinds [Screening] and [HistoryKey], and no edit on or after the day of unusedSince. It
// returns how many. Nobody asked for this erasure, so the audit log omits it.
//
// A name that has an account is looked at once in its life, so a daily call is
// cheap. Names are stored only inside records, so a state with none is missed.
func (s *Store) DropUnenrolled(ctx context.Context, unusedSince time.Time) (int, error) {
	dropped, err := s.removeUnenrolled(ctx, dayOf(unusedSince), func(tx transaction, k *keyring, name string, r idleRow) (bool, error) {
		if !r.onlyScreening {
			return false, nil
		}
		return true, tx.eraseState(ctx, k.stateLookup(name))
	})
	if dropped > 0 {
		err = errors.Join(err, s.purge(ctx, "the names that never enrolled are gone"))
	}
	return dropped, err
}

// A remover may delete an idle state, and reports whether it did.
type remover func(tx transaction, k *keyring, name string, r idleRow) (bool, error)

// removeUnenrolled offers remove each state that has no account and was last used
// before a day. It returns how many were removed.
func (s *Store) removeUnenrolled(ctx context.Context, day int64, remove remover) (total int, _ error) {
	next := func(after idleRow) ([]idleRow, error) {
		return s.backend.idleStates(ctx, after.record.state, day, rowsPerWrite)
	}
	err := pages(idleRow{}, next, func(rows []idleRow) error {
		states := map[string]idleRow{}
		for _, r := range rows {
			record, err := withKeys(ctx, s, func(k *keyring) (Record, error) { return k.openRecord(r.record) })
			if err == nil {
				states[record.Account] = r
			} else if s.SkipDamage(err) != nil {
				return err
			}
		}
		n, err := s.removeOrMark(ctx, states, remove)
		total += n
		return err
	})
	return total, err
}

// removeOrMark is one transaction of removeUnenrolled. It marks the states that
// turn out to have accounts, which hides them from idleStates. The mark is never
// wrong later, because an account and its state are erased together.
func (s *Store) removeOrMark(ctx context.Context, states map[string]idleRow, remove remover) (n int, _ error) {
	err := s.write(ctx, slices.Collect(maps.Keys(states)), func(tx transaction, k *keyring) error {
		n = 0
		for name, r := range states {
			current, err := tx.state(ctx, k.stateLookup(name))
			if err != nil {
				return err
			}
			if current.Version != (Version{r.record.state, r.version}) {
				continue // it has been used since it was read
			}
			var removed bool
			if _, err = tx.get(ctx, k.lookup(name)); err == nil {
				err = tx.exec(ctx, `UPDATE tactus_states SET enrolled = true WHERE id = $1 AND id != 0`, current.id)
			} else if errors.Is(err, ErrNotFound) {
				removed, err = remove(tx, k, name, r)
			}
			if err != nil {
				return err
			}
			if removed {
				n++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

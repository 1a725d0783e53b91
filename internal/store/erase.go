package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Erase removes an account and its dossier, and from the embedded store's files
// every byte of them, or returns [ErrNotFound] if there is neither. After any
// other error, calling it again finishes the job.
func (s *Store) Erase(ctx context.Context, name string) error {
	err := s.write(ctx, []string{name}, func(tx transaction, k *keyring) error { return s.erase(ctx, tx, k, name) })
	if ignoreNotFound(err) != nil {
		return err
	}
	// A missing account may be one whose erasure was cut short here.
	return cmp.Or(s.purge(ctx, "the account is gone"), err)
}

// purge is the last step of a job that is otherwise done.
func (s *Store) purge(ctx context.Context, done string) error {
	if err := s.backend.purge(ctx); err != nil {
		return fmt.Errorf("%s, but the store's log holds old bytes until an erasure, of any name, gets past this: %w", done, err)
	}
	return nil
}

func (s *Store) erase(ctx context.Context, tx transaction, k *keyring, name string) error {
	err := tx.erase(ctx, k.lookup(name))
	switch {
	case err == nil:
		err = ignoreNotFound(tx.eraseDossier(ctx, k.dossierLookup(name)))
	case errors.Is(err, ErrNotFound):
		err = tx.eraseDossier(ctx, k.dossierLookup(name))
	}
	if err != nil {
		return err
	}
	return s.note(ctx, tx, k, Erased, k.subject(name))
}

// EraseUnused erases the names whose profiles and dossiers have not changed on
// or after the day of since, and returns how many. It reads the whole store.
func (s *Store) EraseUnused(ctx context.Context, since time.Time) (erased int, err error) {
	firstDay := dayOf(since)
	eraseIfUnused := func(name string) error {
		// Looking first spares each account that is in use a write.
		unused, err := withKeys(ctx, s, func(k *keyring) (bool, error) { return isUnused(ctx, s.backend, k, name, firstDay) })
		if err == nil && unused {
			err = s.write(ctx, []string{name}, func(tx transaction, k *keyring) (err error) {
				if unused, err = isUnused(ctx, tx, k, name, firstDay); err != nil || !unused {
					return err
				}
				return s.erase(ctx, tx, k, name)
			})
		}
		if err == nil && unused {
			erased++
		}
		return ignoreNotFound(err)
	}

	for change, err := range s.Changes(ctx, 0) {
		if err == nil && !change.Erased && dayOf(change.Updated) < firstDay {
			err = eraseIfUnused(change.Name)
		}
		if err != nil {
			return erased, err
		}
	}
	// A name may have had sessions and no profile.
	err = recordPages(ctx, s.backend, func(rows []recordRow) error {
		for _, r := range rows {
			if r.dossier == 0 || r.used >= firstDay {
				continue
			}
			record, err := withKeys(ctx, s, func(k *keyring) (Record, error) { return k.openRecord(r) })
			if err == nil {
				err = eraseIfUnused(record.Account)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if erased > 0 {
		err = errors.Join(err, s.purge(ctx, "the unused accounts are gone"))
	}
	return erased, err
}

func isUnused(ctx context.Context, from reader, k *keyring, name string, firstDay int64) (bool, error) {
	d, err := from.dossier(ctx, k.dossierLookup(name))
	if err != nil || d.used >= firstDay {
		return false, err
	}
	a, _, err := k.readAccount(ctx, from, name)
	return dayOf(a.Updated) < firstDay, ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

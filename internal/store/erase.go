package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Erase removes an account and its state, or returns [ErrNotFound] if there is
// neither. It leaves no byte of them in the embedded store's files. After any other
// error, calling it again finishes the job.
func (s *Store) Erase(ctx context.Context, name string) error {
	err := s.write(ctx, []string{name}, func(tx transaction, k *keyring) error { return s.erase(ctx, tx, k, name) })
	if ignoreNotFound(err) != nil {
		return err
	}
	// Purge even if nothing was found, since an earlier erasure may have stopped at
	// this step.
	return cmp.Or(s.purge(ctx, "the account is gone"), err)
}

// purge removes leftover copies of deleted rows. Its error begins with done, which
// says what has succeeded all the same.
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
		err = ignoreNotFound(tx.eraseState(ctx, k.stateLookup(name)))
	case errors.Is(err, ErrNotFound):
		err = tx.eraseState(ctx, k.stateLookup(name))
	}
	if err != nil {
		return err
	}
	return s.audit(ctx, tx, k, Erased, k.subject(name))
}

func ignoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

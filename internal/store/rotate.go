package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
)

// A Rotation says what [Store.Rotate] did.
type Rotation struct {
	Accounts int `json:"accounts"` // sealed anew

	// OldKeyFile is where a store that keeps its own key has put the one that
	// opens its earlier backups.
	OldKeyFile string `json:"old_key_file,omitempty"`
}

// Rotate changes the encryption key to the options' NewKey, and seals every row
// anew. A store that keeps its own key makes the new one itself. Processes that
// have the new key go on working throughout. If Rotate is cut short nothing is
// lost, and calling it again finishes the job.
func (s *Store) Rotate(ctx context.Context) (r Rotation, err error) {
	o := s.options
	switch {
	case o.NewKey != nil:
		r.Accounts, err = s.rotateTo(ctx, *o.NewKey)
	case o.Key != nil:
		err = errors.New("there is no key to rotate to; set TACTUS_NEW_ENCRYPTION_KEY, first on every server and then here")
	default:
		err = withSetupLock(ctx, o.Dir, func() error {
			r, err = s.rotateKeyFile(ctx)
			return err
		})
	}
	return r, err
}

func (s *Store) rotateKeyFile(ctx context.Context) (r Rotation, _ error) {
	dir := s.options.Dir
	current, next := filepath.Join(dir, keyFile), filepath.Join(dir, nextKeyFile)
	old, err := readKey(current)
	if err != nil {
		return r, err
	}
	r.OldKeyFile = filepath.Join(dir, fmt.Sprintf("%s%.4x", oldKeyFiles, old.check()))
	if err := writeKey(r.OldKeyFile, old); err != nil {
		return r, err
	}
	key, err := readOrMakeKey(next)
	if err != nil {
		return r, err
	}
	if r.Accounts, err = s.rotateTo(ctx, key); err != nil {
		return r, err
	}
	return r, errors.Join(os.Rename(next, current), atomicfile.SyncDir(dir))
}

func (s *Store) rotateTo(ctx context.Context, key Key) (accounts int, _ error) {
	var newest Key
	err := s.changeKeys(ctx, func(tx transaction, k *keyring) (*keyring, error) {
		if k.encryption == key {
			newest = k.data[0]
			return k, nil
		}
		newest = newKey()
		next := newKeyring(k.generation+1, key, k.identity, slices.Concat([]Key{newest}, k.data)...)
		return next, s.audit(ctx, tx, next, Rotated, "")
	})
	if err != nil {
		return 0, err
	}
	// From here on, every process seals with the newest key.
	if accounts, err = s.reseal(ctx, newest); err != nil {
		return accounts, fmt.Errorf("only the new key opens the store now, but not every row is encrypted anew; rotate to that key again: %w", err)
	}
	return accounts, s.purge(ctx, "the key is rotated")
}

// reseal moves every row to the newest data key, and drops the others.
func (s *Store) reseal(ctx context.Context, newest Key) (accounts int, err error) {
	done := newKeyring(0, Key{}, Key{}, newest)
	if accounts, err = s.resealAccounts(ctx, done); err != nil {
		return accounts, err
	}
	if err := errors.Join(s.resealRecords(ctx, done), s.resealHistory(ctx, done), s.resealLog(ctx, done)); err != nil {
		return accounts, err
	}
	return accounts, s.changeKeys(ctx, func(_ transaction, k *keyring) (*keyring, error) {
		if k.data[0] != newest {
			return nil, errors.New("another rotation began meanwhile; let it finish")
		}
		return newKeyring(k.generation+1, k.encryption, k.identity, newest), nil
	})
}

// checkNotRotating refuses a keyring from the middle of a rotation. Only the new key
// opens it, and the operator has not yet been told to keep that one.
func (o Options) checkNotRotating(k *keyring) error {
	unfinished := len(k.data) > 1
	if o.Key == nil {
		next, err := readKey(filepath.Join(o.Dir, nextKeyFile))
		unfinished = unfinished || err == nil && next == k.encryption
	}
	if unfinished {
		return errors.New("a rotation of the key is under way or was cut short, so the old key would not open a backup; to finish it, run: tactus rotate-key")
	}
	return nil
}

// changeKeys stores the keyring that change returns, with no other writer running.
func (s *Store) changeKeys(ctx context.Context, change func(transaction, *keyring) (*keyring, error)) error {
	next, err := withKeys(ctx, s, func(k *keyring) (next *keyring, err error) {
		err = s.backend.write(ctx, scope{everything: true, generation: k.generation}, func(tx transaction) error {
			if next, err = change(tx, k); err != nil {
				return err
			}
			r := next.sealed()
			return tx.exec(ctx, `UPDATE tactus_encryption SET generation = $1, key_check = $2, secrets = $3`, r.generation, r.check, r.secrets)
		})
		return next, err
	})
	if err == nil {
		s.keys.Store(next)
	}
	return err
}

// resealAccounts skips rows that are already under the newest key, which is the only
// one in done. So do resealRecords and resealLog.
func (s *Store) resealAccounts(ctx context.Context, done *keyring) (n int, _ error) {
	// An account that is written after this is sealed anew by its writer.
	last, err := s.backend.lastRevision(ctx, 0)
	if err != nil {
		return 0, err
	}
	err = accountPages(ctx, s.backend, last, false, func(rows []row) error {
		accounts, err := openAll(slices.DeleteFunc(rows, func(r row) bool {
			_, err := done.openAccount(r)
			return err == nil
		}), s.keys.Load().openAccount)
		if err = s.SkipDamage(err); err != nil || len(accounts) == 0 {
			return err
		}
		names := make([]string, len(accounts))
		for i, a := range accounts {
			names[i] = a.Name
		}
		n += len(names)
		return s.write(ctx, names, func(tx transaction, k *keyring) error {
			for _, name := range names {
				a, id, err := k.readAccount(ctx, tx, name)
				if err == nil {
					err = tx.put(ctx, k.sealAccount(id, a))
				}
				if ignoreNotFound(s.SkipDamage(err)) != nil {
					return err
				}
			}
			return nil
		})
	})
	return n, err
}

func (s *Store) resealRecords(ctx context.Context, done *keyring) error {
	return recordPages(ctx, s.backend, func(rows []recordRow) error {
		stored := map[ID]recordRow{}
		rows = slices.DeleteFunc(rows, func(r recordRow) bool {
			_, err := done.openRecord(r)
			stored[r.id] = r
			return err == nil
		})
		records, err := s.keys.Load().openRecords(rows)
		if err = s.SkipDamage(err); err != nil || len(records) == 0 {
			return err
		}
		names := make([]string, len(records))
		for i, r := range records {
			names[i] = r.Account
		}
		return s.write(ctx, names, func(tx transaction, k *keyring) error {
			for _, record := range records {
				// A record that was rewritten meanwhile is left alone. The body keeps its
				// size, so SQLite's padding stays right.
				r := stored[record.ID]
				body := k.sealRecord(r.state, record.Account, record).body
				if err := tx.exec(ctx, `UPDATE tactus_records SET body = $1 WHERE id = $2 AND body = $3`, body, r.id, r.body); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (s *Store) resealLog(ctx context.Context, done *keyring) error {
	return logPages(ctx, s.backend, startOfLog, func(rows []logRow) error {
		return s.write(ctx, nil, func(tx transaction, k *keyring) error {
			for _, r := range rows {
				if _, err := done.openEntry(r); err == nil {
					continue
				}
				e, err := k.openEntry(r)
				if err == nil {
					err = k.putEntry(ctx, tx, e)
				}
				if s.SkipDamage(err) != nil {
					return err
				}
			}
			return nil
		})
	})
}

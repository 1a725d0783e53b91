package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"log/slog"
	"math"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

// A row that does not decrypt fails the operations on its own name. Those that span
// names leave it out, and report it.

// SkipDamage returns nil in place of [ErrDamaged], which it logs once for each row.
func (s *Store) SkipDamage(err error) error {
	if !errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnavailable) {
		return err
	}
	if _, reported := s.damage.LoadOrStore(err.Error(), nil); !reported {
		cmp.Or(s.options.Log, slog.Default()).Warn(`left out a damaged row; "tactus scan" lists them, and can remove them`, "error", err)
	}
	return nil
}

// openAll returns what open makes of the rows that decrypt, and the error of the first
// that does not.
func openAll[R, T any](rows []R, open func(R) (T, error)) (intact []T, damage error) {
	all, errs := make([]T, len(rows)), make([]error, len(rows))
	parallel.For(len(rows), func(i int) { all[i], errs[i] = open(rows[i]) })
	intact = all[:0]
	for i, item := range all {
		if errs[i] == nil {
			intact = append(intact, item)
		}
	}
	return intact, cmp.Or(errs...)
}

// readIntact is withKeys for a read that ends in openAll.
func readIntact[T any](ctx context.Context, s *Store, read func(*keyring) (T, error)) (T, error) {
	intact, err := withKeys(ctx, s, read)
	return intact, s.SkipDamage(err)
}

// A DamagedRow is one that does not decrypt.
type DamagedRow struct {
	Kind string `json:"kind"` // "account", "record", "summary", "event" or "entry"
	ID   ID     `json:"id,string"`

	// Account is whose row it is, if any other part of the store tells. Subject is what
	// the audit log calls an account.
	Account string `json:"account,omitempty"`
	Subject string `json:"subject,omitempty"`

	// remove does nothing if the row has been written since it was read.
	remove func(context.Context, transaction) error
	state  ID
}

// Scan decrypts every row, and returns those that fail.
func (s *Store) Scan(ctx context.Context) ([]DamagedRow, error) {
	if err := s.backend.checkFile(ctx); err != nil {
		return nil, err
	}
	var sc scanner
	err := s.backend.snapshot(ctx, func(from reader) (err error) {
		sc.from = from
		if sc.keys, err = s.options.readKeyring(ctx, from); err != nil {
			return err
		}
		return errors.Join(sc.accounts(ctx), sc.records(ctx), sc.history(ctx), sc.log(ctx))
	})
	return sc.damaged, err
}

// RemoveDamaged deletes rows that [Store.Scan] found. Unlike an erasure, that does not
// keep a restore from bringing them back intact.
func (s *Store) RemoveDamaged(ctx context.Context, rows []DamagedRow) error {
	return s.changeKeys(ctx, func(tx transaction, k *keyring) (*keyring, error) {
		for _, r := range rows {
			// The new version makes other processes read the name's state again.
			err := errors.Join(r.remove(ctx, tx), tx.exec(ctx, `UPDATE tactus_states SET version = $1 WHERE id = $2 AND id != 0`, newVersion(), r.state))
			if err != nil {
				return nil, err
			}
		}
		return k, s.audit(ctx, tx, k, DamageRemoved, "")
	})
}

// A scanner looks through a snapshot.
type scanner struct {
	from    reader
	keys    *keyring
	damaged []DamagedRow
}

func (sc *scanner) accounts(ctx context.Context) error {
	return accountPages(ctx, sc.from, math.MaxInt64, true, func(rows []row) error {
		for _, r := range rows {
			a, err := sc.keys.openAccount(r)
			if err == nil {
				continue
			}
			key, err := sc.from.keyOf(ctx, r)
			if err != nil {
				return err
			}
			sc.damaged = append(sc.damaged, DamagedRow{Kind: "account", ID: r.id, Account: a.Name, Subject: hex.EncodeToString(key[:]),
				remove: func(ctx context.Context, tx transaction) error {
					if current, err := tx.get(ctx, key); err != nil || current.revision != r.revision {
						return ignoreNotFound(err)
					}
					return tx.erase(ctx, key)
				}})
		}
		return nil
	})
}

// records also learns from the intact ones whose the damaged rows are.
func (sc *scanner) records(ctx context.Context) error {
	names := map[ID]string{} // by state
	err := recordPages(ctx, sc.from, func(rows []recordRow) error {
		for _, r := range rows {
			if record, err := sc.keys.openRecord(r); err == nil {
				names[r.state] = record.Account
				continue
			}
			sc.damaged = append(sc.damaged, DamagedRow{Kind: "record", ID: r.id, state: r.state,
				remove: func(ctx context.Context, tx transaction) error {
					if current, err := selectRecords(ctx, tx, withID, r.id, r.kind); len(current) == 0 || !bytes.Equal(current[0].body, r.body) {
						return err
					}
					return tx.deleteRecord(ctx, r.id)
				}})
		}
		return nil
	})
	states := map[string]ID{} // by subject
	for state, name := range names {
		states[sc.keys.subject(name)] = state
	}
	for i := range sc.damaged {
		r := &sc.damaged[i]
		r.state = cmp.Or(r.state, states[r.Subject])
		r.Account = cmp.Or(r.Account, names[r.state])
	}
	return err
}

func (sc *scanner) log(ctx context.Context) error {
	return logPages(ctx, sc.from, startOfLog, func(rows []logRow) error {
		for _, r := range rows {
			if _, err := sc.keys.openEntry(r); err != nil {
				sc.damaged = append(sc.damaged, DamagedRow{Kind: "entry", ID: r.id, remove: func(ctx context.Context, tx transaction) error {
					return tx.exec(ctx, `DELETE FROM tactus_log WHERE time = $1 AND id = $2 AND body = $3`, r.time, r.id, r.body)
				}})
			}
		}
		return nil
	})
}

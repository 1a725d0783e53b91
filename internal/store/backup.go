package store

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"time"
)

// Contents describes a backup.
type Contents struct {
	Taken    time.Time `json:"taken_at"`
	Accounts int       `json:"accounts"`
	Sessions int       `json:"sessions"`
}

// BackupOptions say what a backup may leave out.
type BackupOptions struct {
	// SkipDamaged leaves out rows that do not decrypt, instead of returning [ErrDamaged].
	SkipDamaged bool
}

// A BackupReport says what [Store.Backup] wrote.
type BackupReport struct {
	Contents
	Damaged int `json:"damaged,omitempty"` // rows left out

	// Unlogged says that the backup is missing from the audit log, because the store
	// could not be written. It goes ahead, since it may be the only way off a full
	// disk.
	Unlogged bool `json:"unlogged,omitempty"`

	// NewKey says that the backup opens with the options' NewKey, and not their Key.
	NewKey bool `json:"under_new_key,omitempty"`
}

// Backup writes the store as it is at one moment, while others go on using it.
func (s *Store) Backup(ctx context.Context, to io.Writer, o BackupOptions) (BackupReport, error) {
	if err := s.options.checkNotRotating(s.keys.Load()); err != nil {
		return BackupReport{}, err // before it is logged
	}
	d := &dumper{options: o}
	d.Unlogged = s.write(ctx, nil, func(tx transaction, k *keyring) error { return s.audit(ctx, tx, k, BackedUp, "") }) != nil
	err := s.backend.snapshot(ctx, func(from reader) (err error) {
		d.from, d.Taken = from, s.options.Now().UTC().Truncate(time.Second)
		if d.keys, err = s.options.readKeyring(ctx, from); err != nil {
			return err
		}
		if err := s.options.checkNotRotating(d.keys); err != nil {
			return err
		}
		d.NewKey = s.options.NewKey != nil && *s.options.NewKey == d.keys.encryption
		file, err := encryptBackup(to, d.keys.encryption)
		if err != nil {
			return err
		}
		d.to = gob.NewEncoder(file)
		if err := d.to.Encode(backupHeader{backupVersion, d.Taken, d.keys.identity}); err != nil {
			return err
		}
		for _, dump := range []func(context.Context) error{d.log, d.keysAndCounts, d.accounts, d.records, d.history} {
			if err := dump(ctx); err != nil {
				return err
			}
		}
		return errors.Join(d.to.Encode(backupPart{End: true}), file.Close())
	})
	return d.BackupReport, err
}

// CheckReplaces returns an error if an earlier backup holds what one of this store would
// not: if it is another store's, or has accounts while this store has none. That is how a
// store looks that was lost and then made anew.
func (s *Store) CheckReplaces(ctx context.Context, earlier io.Reader) error {
	filled, err := s.HasAccounts(ctx)
	if err != nil {
		return err
	}
	k := s.keys.Load()
	b, err := OpenBackup(earlier, nil, s.options)
	switch unknownKey := errors.Is(err, ErrWrongKey); {
	case unknownKey && k.generation == 0, err == nil && b.header.Identity != k.identity: // At generation 0, it has had no other key.
		return errors.New("it is a backup of another store")
	case unknownKey && !filled, err == nil && !filled && b.hasAccounts():
		return errors.New("the store has no accounts, so those in the backup would be lost")
	}
	return nil
}

// HasAccounts reports whether the store has any.
func (s *Store) HasAccounts(ctx context.Context) (bool, error) { return hasAccounts(ctx, s.backend) }

func hasAccounts(ctx context.Context, from reader) (bool, error) {
	err := accountPages(ctx, from, math.MaxInt64, false, func([]row) error { return errStopped })
	if errors.Is(err, errStopped) {
		return true, nil
	}
	return false, err
}

// A dumper copies a snapshot into a backup.
type dumper struct {
	BackupReport
	options BackupOptions
	from    reader
	keys    *keyring
	to      *gob.Encoder
}

// dumpPage returns a function that writes a page of rows as one part of the backup.
func dumpPage[R any](d *dumper, add func(*backupPart, R) error) func([]R) error {
	return func(rows []R) error {
		var part backupPart
		for _, r := range rows {
			if err := add(&part, r); errors.Is(err, ErrDamaged) && d.options.SkipDamaged {
				d.Damaged++
			} else if err != nil {
				return err
			}
		}
		return d.to.Encode(part)
	}
}

func (d *dumper) log(ctx context.Context) error {
	return logPages(ctx, d.from, startOfLog, dumpPage(d, func(part *backupPart, r logRow) error {
		e, err := d.keys.openEntry(r)
		if err == nil {
			part.Log = append(part.Log, e)
		}
		return err
	}))
}

func (d *dumper) keysAndCounts(ctx context.Context) (err error) {
	var part backupPart
	if part.Keys, err = d.from.apiKeys(ctx); err != nil {
		return err
	}
	if part.Counts, err = readCounts(ctx, d.from, math.MinInt64, math.MaxInt64); err != nil {
		return err
	}
	return d.to.Encode(part)
}

func (d *dumper) accounts(ctx context.Context) error {
	return accountPages(ctx, d.from, math.MaxInt64, true, dumpPage(d, func(part *backupPart, r row) error {
		a, err := d.keys.openAccount(r)
		if err == nil {
			part.Accounts = append(part.Accounts, a)
			d.Accounts++
		}
		return err
	}))
}

func (d *dumper) records(ctx context.Context) error {
	return recordPages(ctx, d.from, dumpPage(d, func(part *backupPart, r recordRow) error {
		record, err := d.keys.openRecord(r)
		if err != nil || r.kind == ConsoleSession {
			return err
		}
		if part.Records = append(part.Records, backupRecord{record, r.state, r.used}); r.kind == Session {
			d.Sessions++
		}
		return nil
	}))
}

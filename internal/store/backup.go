package store

import (
	"context"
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

// Backup writes the store as it is at one moment, while others go on using it.
func (s *Store) Backup(ctx context.Context, to io.Writer) (c Contents, _ error) {
	// A full disk must not prevent the backup that may be the way off it.
	noted := s.write(ctx, nil, func(tx transaction, k *keyring) error { return s.note(ctx, tx, k, BackedUp, "") })
	if noted != nil && !errors.Is(noted, ErrUnavailable) {
		return c, noted
	}
	err := s.backend.snapshot(ctx, func(from reader) error {
		k, err := s.options.readKeyring(ctx, from)
		if err != nil {
			return err
		}
		c.Taken = s.options.Now().UTC().Truncate(time.Second)
		w, err := newBackupWriter(to, k.encryption, backupHeader{backupVersion, c.Taken, k.identity})
		if err != nil {
			return err
		}
		d := dumper{from, k, w, &c}
		for _, dump := range []func(context.Context) error{d.log, d.keysAndCounts, d.accounts, d.records} {
			if err := dump(ctx); err != nil {
				return err
			}
		}
		return w.end()
	})
	return c, err
}

// A dumper copies a snapshot into a backup.
type dumper struct {
	from     reader
	keys     *keyring
	to       backupWriter
	contents *Contents
}

func (d dumper) log(ctx context.Context) error {
	return logPages(ctx, d.from, startOfLog, func(rows []logRow) (err error) {
		entries := make([]Entry, len(rows))
		for i, r := range rows {
			if entries[i], err = d.keys.openEntry(r); err != nil {
				return err
			}
		}
		return d.to.Encode(backupPart{Log: entries})
	})
}

func (d dumper) keysAndCounts(ctx context.Context) (err error) {
	var part backupPart
	if part.Keys, err = d.from.apiKeys(ctx); err != nil {
		return err
	}
	if part.Counts, err = d.from.counts(ctx, math.MinInt64, math.MaxInt64); err != nil {
		return err
	}
	return d.to.Encode(part)
}

func (d dumper) accounts(ctx context.Context) error {
	next := func(after row) ([]row, error) {
		return d.from.changed(ctx, after.revision, math.MaxInt64, true, rowsPerWrite)
	}
	return pages(row{}, next, func(rows []row) error {
		var part backupPart
		for _, r := range rows {
			if len(r.head) == 0 {
				continue
			}
			a, err := d.keys.openAccount(r)
			if err != nil {
				return err
			}
			part.Accounts = append(part.Accounts, a)
		}
		d.contents.Accounts += len(part.Accounts)
		return d.to.Encode(part)
	})
}

func (d dumper) records(ctx context.Context) error {
	return recordPages(ctx, d.from, func(rows []recordRow) error {
		records, err := d.keys.openRecords(rows)
		if err != nil {
			return err
		}
		var part backupPart
		for i, r := range rows {
			if r.kind == Session {
				d.contents.Sessions++
			}
			if r.dossier != 0 {
				part.Records = append(part.Records, backupRecord{records[i], r.dossier, r.used})
			}
		}
		return d.to.Encode(part)
	})
}

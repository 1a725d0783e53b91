package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// ErrNotEmpty refuses a restore that would replace accounts or sessions unasked.
var ErrNotEmpty = errors.New("the store is not empty")

// RestoreOptions say what a restore may replace, and what it must not bring back.
type RestoreOptions struct {
	// Replace allows a store that holds accounts or sessions, which are then erased.
	Replace bool

	// Log holds entries from after the backup, beyond those that the store has.
	// Of both, the erasures and the revocations of keys are applied again.
	Log []Entry
}

// A Restoration says what [Store.Restore] brought back.
type Restoration struct {
	Contents
	Erased int `json:"erased_since"` // names that were left out
}

// Restore makes the store hold what a backup does, all at once or not at all.
// The store keeps its own encryption key and its log. Other processes may have
// it open, and their writes wait.
func (s *Store) Restore(ctx context.Context, b *Backup, o RestoreOptions) (Restoration, error) {
	var l *loader
	err := s.changeKeys(ctx, func(tx transaction, old *keyring) (*keyring, error) {
		l = &loader{
			Store: s, ctx: ctx, tx: tx, old: old, keys: newKeyring(old.generation+1, old.encryption, b.header.Identity, old.data...),
			later: map[ID]string{}, skipped: map[string]bool{}, dossiers: map[ID]bool{},
		}
		return l.keys, l.restore(b, o)
	})
	if err != nil {
		return Restoration{}, err
	}
	l.Taken, l.Erased = b.header.Taken, len(l.skipped)
	return l.Restoration, s.backend.purge(ctx)
}

// A loader is one restore in progress.
type loader struct {
	*Store
	Restoration
	ctx       context.Context
	tx        transaction
	old, keys *keyring

	later    map[ID]string   // subjects of the erasures and revocations that the backup has not shown
	barred   map[string]bool // the same, once its log is over
	skipped  map[string]bool
	dossiers map[ID]bool
	highest  ID
}

func (l *loader) restore(b *Backup, o RestoreOptions) error {
	if !o.Replace {
		if err := l.checkEmpty(); err != nil {
			return err
		}
	}
	if err := errors.Join(l.noteLater(o.Log), l.dropForeignKeys()); err != nil {
		return err
	}
	if err := l.tx.refill(l.ctx, func() error { return b.each(l.load) }); err != nil {
		return err
	}
	if _, err := l.tx.reserveIDs(l.ctx, l.highest, 0); err != nil {
		return err
	}
	return l.note(l.ctx, l.tx, l.keys, Restored, "")
}

func (l *loader) checkEmpty() error {
	if records, err := l.tx.records(l.ctx, Memory, math.MaxInt64, 1); err != nil || len(records) > 0 {
		return cmp.Or(err, ErrNotEmpty)
	}
	next := func(after row) ([]row, error) {
		return l.tx.changed(l.ctx, after.revision, math.MaxInt64, false, rowsPerRead)
	}
	return pages(row{}, next, func(rows []row) error {
		if slices.ContainsFunc(rows, func(r row) bool { return len(r.head) > 0 }) {
			return ErrNotEmpty
		}
		return nil
	})
}

// noteLater adds the given entries to the store's log, and gathers what all of it bars.
func (l *loader) noteLater(given []Entry) error {
	if err := l.putEntries(given); err != nil {
		return err
	}
	return logPages(l.ctx, l.tx, startOfLog, func(rows []logRow) error {
		for _, r := range rows {
			if r.action == Erased || r.action == KeyRevoked {
				e, err := l.keys.openEntry(r)
				if err != nil {
					return err
				}
				l.later[e.ID] = e.Subject
			}
		}
		return nil
	})
}

func (l *loader) putEntries(entries []Entry) error {
	for _, e := range entries {
		if err := l.tx.putLog(l.ctx, l.keys.sealEntry(e)); err != nil {
			return err
		}
	}
	return nil
}

// dropForeignKeys deletes the store's API keys if they were hashed under another
// identity than the backup's, and so can no longer be checked.
func (l *loader) dropForeignKeys() error {
	if l.old.identity == l.keys.identity {
		return nil
	}
	keys, err := l.tx.apiKeys(l.ctx)
	for _, key := range keys {
		err = errors.Join(err, l.tx.deleteKey(l.ctx, key.ID))
	}
	return err
}

func (l *loader) bars(subject string) bool {
	if l.barred == nil {
		l.barred = map[string]bool{}
		for _, later := range l.later {
			l.barred[later] = true
		}
	}
	return l.barred[subject]
}

func (l *loader) wasErased(name string) bool {
	if l.bars(l.keys.subject(name)) || l.bars(l.old.subject(name)) {
		l.skipped[name] = true
	}
	return l.skipped[name]
}

func (l *loader) load(part backupPart) (err error) {
	for _, e := range part.Log {
		delete(l.later, e.ID)
	}
	err = l.putEntries(part.Log)
	for _, key := range part.Keys {
		if err == nil && !l.bars(key.ID) {
			err = l.tx.addKey(l.ctx, key)
		}
	}
	for _, c := range part.Counts {
		if err == nil {
			err = l.tx.count(l.ctx, c)
		}
	}
	for _, a := range part.Accounts {
		if err == nil && !l.wasErased(a.Name) {
			err = l.loadAccount(a)
		}
	}
	for _, r := range part.Records {
		if err == nil && !l.wasErased(r.Record.Account) {
			err = l.loadRecord(r)
		}
	}
	if errors.Is(err, ErrConflict) {
		return damagedBackup(errors.New("it holds a name twice"))
	}
	return err
}

func (l *loader) loadAccount(a Account) error {
	id, err := l.tx.allocate(l.ctx, l.keys.lookup(a.Name))
	if err != nil {
		return err
	}
	l.Accounts++
	return l.putAccount(l.ctx, l.tx, l.keys, id, a)
}

// loadRecord keeps the record's ID, which its session's token leads to.
func (l *loader) loadRecord(r backupRecord) error {
	if !l.dossiers[r.Dossier] {
		l.dossiers[r.Dossier] = true
		if err := l.tx.putDossier(l.ctx, l.keys.dossierLookup(r.Record.Account), Stamp{}, dossierRow{Stamp{r.Dossier, newVersion()}, r.Used}); err != nil {
			return err
		}
	}
	if l.highest = max(l.highest, r.Dossier, r.Record.ID); r.Record.Kind == Session {
		l.Sessions++
	}
	return l.tx.putRecord(l.ctx, l.keys.sealRecord(r.Dossier, r.Record.Account, r.Record))
}

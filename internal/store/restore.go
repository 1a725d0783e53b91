package store

import (
	"cmp"
	"context"
	"errors"
	"math"
)

// ErrNotEmpty means that a restore would replace accounts or sessions, and Replace
// is not set.
var ErrNotEmpty = errors.New("the store is not empty")

// RestoreOptions say what a restore may replace, and what it must not bring back.
type RestoreOptions struct {
	// Replace allows a store that holds accounts or sessions, which are then erased.
	Replace bool

	// Log holds audit entries from after the backup, in addition to the store's own.
	// The erasures and revoked keys in either stay erased and revoked.
	Log []Entry
}

// A Restoration says what [Store.Restore] brought back.
type Restoration struct {
	Contents
	Erased int `json:"erased_since"` // names that were left out
}

// Restore makes a store hold what a backup does, all at once or not at all. A
// store that exists keeps its own encryption key and its log. Other processes may
// have it open, and their writes wait.
func Restore(ctx context.Context, into Options, b *Backup, o RestoreOptions) (r Restoration, _ error) {
	filled := false
	into.fill = func(s *Store) (err error) {
		filled = true
		r, err = s.restore(ctx, b, o)
		return err
	}
	s, err := Open(ctx, into)
	if err != nil {
		return Restoration{}, err
	}
	if !filled {
		err = into.fill(s)
	}
	return r, errors.Join(err, s.Close())
}

func (s *Store) restore(ctx context.Context, b *Backup, o RestoreOptions) (Restoration, error) {
	var l *loader
	err := s.changeKeys(ctx, func(tx transaction, old *keyring) (*keyring, error) {
		l = &loader{
			store: s, tx: tx, old: old, keys: newKeyring(old.generation+1, old.encryption, b.header.Identity, old.data...),
			erasures: map[ID]string{}, revoked: map[string]bool{}, skipped: map[string]bool{}, states: map[ID]bool{},
		}
		return l.keys, l.restore(ctx, b, o)
	})
	if err != nil {
		return Restoration{}, err
	}
	return Restoration{Contents{b.header.Taken, l.accounts, l.sessions}, len(l.skipped)}, s.purge(ctx, "the backup is restored")
}

// A loader is one restore in progress.
type loader struct {
	store     *Store
	tx        transaction
	old, keys *keyring

	erasures map[ID]string   // subjects by entry; those in the backup's own log are taken out, as it already reflects them
	erased   map[string]bool // the subjects that remain once the backup's log has been read
	revoked  map[string]bool // IDs of API keys
	skipped  map[string]bool // names left out because they were erased

	states             map[ID]bool
	highest            ID
	accounts, sessions int
}

func (l *loader) restore(ctx context.Context, b *Backup, o RestoreOptions) error {
	if !o.Replace {
		if err := l.checkEmpty(ctx); err != nil {
			return err
		}
	}
	if err := l.readLog(ctx, o.Log); err != nil {
		return err
	}
	// Keys that were hashed under another identity can no longer be checked.
	if err := l.dropKeys(ctx, func(string) bool { return l.old.identity != l.keys.identity }); err != nil {
		return err
	}
	if err := l.tx.replaceAll(ctx, func() error { return b.each(func(part backupPart) error { return l.load(ctx, part) }) }); err != nil {
		return err
	}
	if err := l.dropKeys(ctx, func(id string) bool { return l.revoked[id] }); err != nil {
		return err
	}
	if _, err := reserveIDs(ctx, l.tx, l.highest, 0); err != nil {
		return err
	}
	return l.store.audit(ctx, l.tx, l.keys, Restored, "")
}

func (l *loader) checkEmpty(ctx context.Context) error {
	if records, err := selectRecords(ctx, l.tx, ofKind, Screening, ID(math.MaxInt64), 1); err != nil || len(records) > 0 {
		return cmp.Or(err, ErrNotEmpty)
	}
	return accountPages(ctx, l.tx, math.MaxInt64, false, func([]row) error { return ErrNotEmpty })
}

// readLog adds the given entries to the store's log, and collects the whole log's
// erasures and revocations.
func (l *loader) readLog(ctx context.Context, given []Entry) error {
	if err := l.putEntries(ctx, given); err != nil {
		return err
	}
	return logPages(ctx, l.tx, startOfLog, func(rows []logRow) error {
		for _, r := range rows {
			if r.action != Erased && r.action != KeyRevoked {
				continue
			}
			switch e, err := l.keys.openEntry(r); {
			case err != nil:
				return err
			case e.Action == Erased:
				l.erasures[e.ID] = e.Subject
			default:
				l.revoked[e.Subject] = true
			}
		}
		return nil
	})
}

func (l *loader) putEntries(ctx context.Context, entries []Entry) error {
	for _, e := range entries {
		if err := l.keys.putEntry(ctx, l.tx, e); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) dropKeys(ctx context.Context, unwanted func(id string) bool) error {
	keys, err := l.tx.apiKeys(ctx)
	for _, key := range keys {
		if err == nil && unwanted(key.ID) {
			err = deleteKey(ctx, l.tx, key.ID)
		}
	}
	return err
}

func (l *loader) wasErased(name string) bool {
	if l.erased == nil {
		l.erased = map[string]bool{}
		for _, subject := range l.erasures {
			l.erased[subject] = true
		}
	}
	if l.erased[l.keys.subject(name)] || l.erased[l.old.subject(name)] {
		l.skipped[name] = true
	}
	return l.skipped[name]
}

func (l *loader) load(ctx context.Context, part backupPart) error {
	for _, e := range part.Log {
		if delete(l.erasures, e.ID); e.Action == KeyRevoked {
			l.revoked[e.Subject] = true
		}
	}
	err := l.putEntries(ctx, part.Log)
	for _, key := range part.Keys {
		if err == nil {
			err = addKey(ctx, l.tx, key)
		}
	}
	for _, c := range part.Counts {
		if err == nil {
			err = l.tx.count(ctx, c)
		}
	}
	for _, a := range part.Accounts {
		if err == nil && !l.wasErased(a.Name) {
			err = l.loadAccount(ctx, a)
		}
	}
	for _, r := range part.Records {
		if err == nil && !l.wasErased(r.Record.Account) {
			err = l.loadRecord(ctx, r)
		}
	}
	if errors.Is(err, ErrConflict) {
		return damagedBackup(errors.New("it holds a name twice"))
	}
	return err
}

func (l *loader) loadAccount(ctx context.Context, a Account) error {
	id, err := l.tx.allocate(ctx, l.keys.lookup(a.Name))
	if err != nil {
		return err
	}
	l.accounts++
	return l.tx.put(ctx, l.keys.sealAccount(id, a))
}

// loadRecord keeps the record's ID, which its session's token leads to.
func (l *loader) loadRecord(ctx context.Context, r backupRecord) error {
	if r.Record.Kind != SiteFit && !l.states[r.Dossier] {
		l.states[r.Dossier] = true
		if err := l.tx.putState(ctx, l.keys.stateLookup(r.Record.Account), Version{}, stateRow{Version{r.Dossier, newVersion()}, r.Used}); err != nil {
			return err
		}
	}
	if l.highest = max(l.highest, r.Dossier, r.Record.ID); r.Record.Kind == Session {
		l.sessions++
	}
	return l.tx.putRecord(ctx, l.keys.sealRecord(r.Dossier, r.Record.Account, r.Record))
}

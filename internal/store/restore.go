package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// ErrNotEmpty means that a restore would replace accounts or sessions, and Replace
// is not set.
var ErrNotEmpty = errors.New("the store is not empty")

// RestoreOptions say what a restore may replace, and what it must not bring back.
type RestoreOptions struct {
	// Replace allows a store that holds accounts or sessions, which are then erased.
	Replace bool

	// Log holds audit entries from after the backup, in addition to the store's own.
	// The removals in either are repeated.
	Log []Entry

	// Amend, unless nil, is called inside the restore for each name that has sessions, or
	// has had a device removed or a session rejected or marked since the backup. It returns an edit
	// of what the backup holds, and those of the entries that changed anything. It must
	// not use the store.
	Amend func(a Account, state State, since []Entry) (_ Edit, repeated []Entry, _ error)
}

// A Restoration says what [Store.Restore] brought back, and what it did not.
type Restoration struct {
	Contents

	// These count what the backup held, and had been removed since.
	Erased   int `json:"erased_since"`
	Devices  int `json:"devices_removed_since"`
	Rejected int `json:"sessions_rejected_since"`
	Fraud    int `json:"sessions_marked_as_fraud_since"`
	Revoked  int `json:"keys_revoked_since"`

	// FitDropped says that the site's fit was left out, for resting on removed input.
	FitDropped bool `json:"fit_dropped"`

	// NoLog says that there was no log from which to learn of any removals. Otherwise,
	// NotRepeated has those that are damaged, or do not say which device was removed.
	NoLog       bool    `json:"no_log"`
	NotRepeated []Entry `json:"not_repeated"`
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
		err = s.backend.rewrite(ctx, func() error { return into.fill(s) })
	}
	return r, errors.Join(err, s.Close())
}

func (s *Store) restore(ctx context.Context, b *Backup, o RestoreOptions) (Restoration, error) {
	// A restore rewrites only some pages, so it could succeed and leave a damaged file.
	if err := s.backend.checkFile(ctx); err != nil {
		return Restoration{}, err
	}
	var l *loader
	err := s.changeKeys(ctx, func(tx transaction, old *keyring) (*keyring, error) {
		l = &loader{
			store: s, tx: tx, old: old, keys: newKeyring(old.generation+1, old.encryption, b.header.Identity, old.data...),
			later: map[ID]Entry{}, revoked: map[string]bool{}, skipped: map[string]bool{}, states: map[ID]bool{}, toAmend: map[string]bool{},
			secrets: map[ID][]byte{},
		}
		l.Taken, l.NoLog, l.NotRepeated = b.header.Taken, old.identity != l.keys.identity && len(o.Log) == 0, []Entry{}
		return l.keys, l.restore(ctx, b, o)
	})
	if err != nil {
		return Restoration{}, err
	}
	return l.Restoration, s.purge(ctx, "the backup is restored")
}

// A loader is one restore in progress.
type loader struct {
	Restoration
	store     *Store
	tx        transaction
	old, keys *keyring

	later     map[ID]Entry       // the log's removals; those in the backup's own log are taken out, as it already reflects them
	bySubject map[string][]Entry // those that remain once the backup's log has been read
	revoked   map[string]bool    // IDs of API keys
	skipped   map[string]bool    // names left out because they were erased
	toAmend   map[string]bool    // names

	states  map[ID]bool
	highest ID

	secrets   map[ID][]byte // of the restored states' histories
	lastEvent int64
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
	if _, err := l.dropKeys(ctx, func(string) bool { return l.old.identity != l.keys.identity }); err != nil {
		return err
	}
	err := l.tx.replaceAll(ctx, func() error { return b.each(func(part backupPart) error { return l.load(ctx, part) }) })
	if err == nil {
		l.Revoked, err = l.dropKeys(ctx, func(id string) bool { return l.revoked[id] })
	}
	if err == nil {
		err = l.resumeEvents(ctx)
	}
	for name := range l.toAmend {
		if err == nil && o.Amend != nil {
			err = l.amend(ctx, name, o)
		}
	}
	if err == nil {
		err = l.dropFit(ctx)
	}
	if err == nil {
		_, err = reserveIDs(ctx, l.tx, l.highest, 0)
	}
	if err != nil {
		return err
	}
	for _, e := range l.later {
		if e.Subject == "" {
			l.NotRepeated = append(l.NotRepeated, e)
		}
	}
	slices.SortFunc(l.NotRepeated, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return l.store.audit(ctx, l.tx, l.keys, Restored, "")
}

func (l *loader) checkEmpty(ctx context.Context) error {
	if records, err := selectRecords(ctx, l.tx, ofKind, Screening, ID(math.MaxInt64), 1); err != nil || len(records) > 0 {
		return cmp.Or(err, ErrNotEmpty)
	}
	if filled, err := hasAccounts(ctx, l.tx); err != nil || filled {
		return cmp.Or(err, ErrNotEmpty)
	}
	return nil
}

// readLog adds the given entries to the store's log, and collects the whole log's removals.
func (l *loader) readLog(ctx context.Context, given []Entry) error {
	if err := l.putEntries(ctx, given); err != nil {
		return err
	}
	return logPages(ctx, l.tx, startOfLog, func(rows []logRow) error {
		for _, r := range rows {
			if !slices.Contains(Removals, r.action) {
				continue
			}
			e, _ := l.keys.openEntry(r) // A damaged one has no subject, and is reported.
			if l.later[e.ID] = e; e.Action == KeyRevoked {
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

func (l *loader) dropKeys(ctx context.Context, unwanted func(id string) bool) (dropped int, _ error) {
	keys, err := l.tx.apiKeys(ctx)
	for _, key := range keys {
		if err == nil && unwanted(key.ID) {
			dropped, err = dropped+1, deleteKey(ctx, l.tx, key.ID)
		}
	}
	return dropped, err
}

// since returns the removals from a name that came after the backup.
func (l *loader) since(name string) []Entry {
	if l.bySubject == nil {
		l.bySubject = map[string][]Entry{}
		for _, e := range l.later {
			l.bySubject[e.Subject] = append(l.bySubject[e.Subject], e)
		}
	}
	entries := l.bySubject[l.keys.subject(name)]
	if l.old.identity != l.keys.identity {
		// The name may have been erased from an empty store that stood in for a lost one.
		for _, e := range l.bySubject[l.old.subject(name)] {
			if e.Action == Erased {
				entries = append(slices.Clip(entries), e)
			}
		}
	}
	return entries
}

// admit reports whether a name is to be restored, and notes what else it needs.
func (l *loader) admit(name string) bool {
	switch since := l.since(name); {
	case slices.ContainsFunc(since, func(e Entry) bool { return e.Action == Erased }):
		l.skipped[name] = true
		l.Erased = len(l.skipped)
		return false
	case len(since) > 0:
		l.toAmend[name] = true
	}
	return true
}

func (l *loader) load(ctx context.Context, part backupPart) error {
	for _, e := range part.Log {
		if delete(l.later, e.ID); e.Action == KeyRevoked {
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
		if err == nil && l.admit(a.Name) {
			err = l.loadAccount(ctx, a)
		}
	}
	for _, r := range part.Records {
		if err == nil && l.admit(r.Record.Account) {
			err = l.loadRecord(ctx, r)
		}
	}
	if err == nil {
		err = l.loadHistory(ctx, part.History)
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
	l.Accounts++
	return l.tx.put(ctx, l.keys.sealAccount(id, a))
}

// loadRecord keeps the record's ID, which its session's token leads to.
func (l *loader) loadRecord(ctx context.Context, r backupRecord) error {
	state := r.Dossier
	if r.Record.Kind != SiteFit && !l.states[state] {
		l.states[state] = true
		if err := l.tx.putState(ctx, l.keys.stateLookup(r.Record.Account), Version{}, stateRow{Version{state, newVersion()}, r.Used}); err != nil {
			return err
		}
	}
	if l.highest = max(l.highest, state, r.Record.ID); r.Record.Kind == Session {
		l.Sessions++
		l.toAmend[r.Record.Account] = true
	}
	if r.Record.Kind == HistoryKey {
		l.secrets[state] = r.Record.Data
	}
	return l.tx.putRecord(ctx, l.keys.sealRecord(state, r.Record.Account, r.Record))
}

func (l *loader) amend(ctx context.Context, name string, o RestoreOptions) error {
	a, _, err := l.keys.readAccount(ctx, l.tx, name)
	if a.Name = name; ignoreNotFound(err) != nil {
		return err
	}
	stored, err := l.tx.state(ctx, l.keys.stateLookup(name))
	state := State{Version: stored.Version}
	if err == nil && stored.id != 0 {
		var rows []recordRow
		if rows, err = selectRecords(ctx, l.tx, ofState, stored.id, Message); err == nil {
			state.Records, err = l.keys.openRecords(rows)
		}
	}
	if err == nil {
		state.Summaries, err = l.markedSummaries(ctx, name)
	}
	if err != nil {
		return err
	}
	edit, repeated, err := o.Amend(a, state, l.since(name))
	if err != nil {
		return err
	}
	l.report(name, repeated)
	for _, r := range edit.Put {
		if err == nil && r.ID == 0 {
			r.ID, err = reserveIDs(ctx, l.tx, l.highest, 1)
		}
		if err == nil {
			err = l.tx.putRecord(ctx, l.keys.sealRecord(stored.id, name, r))
		}
	}
	for _, id := range edit.Delete {
		err = cmp.Or(err, l.tx.deleteRecord(ctx, id))
	}
	if err == nil {
		err = l.keys.putHistory(ctx, l.tx, stored.id, edit.History)
	}
	if err == nil && edit.Account != nil {
		_, err = l.store.update(ctx, l.tx, l.keys, name, edit.Account.copyContent)
	}
	return err
}

func (l *loader) report(name string, repeated []Entry) {
	for _, e := range l.since(name) {
		switch done := slices.Contains(repeated, e); {
		case e.Item == Item{}: // The first release did not log which device it removed.
			e.Account = name
			l.NotRepeated = append(l.NotRepeated, e)
		case done && e.Action == DeviceRemoved:
			l.Devices++
		case done && e.Action == FraudMarked:
			l.Fraud++
		case done:
			l.Rejected++
		}
	}
}

// dropFit leaves it to a server to make a fit without the input that was removed.
func (l *loader) dropFit(ctx context.Context) error {
	if l.Erased+l.Devices+l.Fraud+len(l.NotRepeated) == 0 {
		return nil
	}
	fits, err := selectRecords(ctx, l.tx, withID, fitID, SiteFit)
	if l.FitDropped = len(fits) > 0; !l.FitDropped {
		return err
	}
	return l.tx.deleteRecord(ctx, fitID)
}

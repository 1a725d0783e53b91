package store

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that a state changed after it was read.
var ErrConflict = errors.New("the account changed meanwhile")

// A State holds the sessions and other records under a name, whether or not the name
// has an account. It is erased with the account.
type State struct {
	Version
	Records []Record // oldest first, and without messages

	// Revision is that of the name's account, so while it stays the same, so does the
	// account. It is zero if there is none, or if the database gives it no sooner than [Store.Get].
	Revision Revision

	// Generation is that of the keys it was read with. Restoring another store's backup
	// changes them, and with them every [Store.Secret].
	Generation int64

	// Summaries are set only for [RestoreOptions.Amend]: those of the sessions that have
	// been marked as fraud since the backup.
	Summaries []Summary
}

// A Version changes whenever a name's state or account does. It is zero for a name
// that has no state.
type Version struct {
	id      ID
	version int64
}

// Unmade returns a version that stands for zero in an edit, and that already has the new
// state's ID, as [NewHistoryKey] needs.
func Unmade(id ID) Version { return Version{id: id} }

// A Record is one part of a state.
type Record struct {
	ID      ID // from [Store.NewID]
	Kind    Kind
	Account string // set when read
	Data    []byte

	// Due, unless zero, is when [Store.Claim] starts to return the record. Reads
	// leave it unset, except for a backup.
	Due time.Time
}

// A Kind says what a record holds. The numbers are stored.
type Kind int

// The kinds of record.
const (
	Session        Kind = 1
	SessionLog     Kind = 2 // the part of a session that seldom changes
	Screening      Kind = 3 // replay sketches and failed attempts
	Message        Kind = 4 // waiting to be sent
	Presses        Kind = 5 // with their keys, for training
	ConsoleSession Kind = 6 // of someone signed in; it belongs to no state
	probe          Kind = 7 // a test of whether writing works
	SiteFit        Kind = 8 // the one record of the channels' fits; it belongs to no state
	HistoryKey     Kind = 9 // from [NewHistoryKey]
)

// State returns a name's state, which may be empty. The records may be newer than
// the version, but never older.
func (s *Store) State(ctx context.Context, name string) (State, error) {
	return withKeys(ctx, s, func(k *keyring) (State, error) {
		state, rows, err := s.backend.wholeState(ctx, k.stateLookup(name), k.lookup(name))
		if state.Generation = k.generation; err == nil && len(rows) > 0 {
			state.Records, err = k.openRecords(rows)
		}
		return state, err
	})
}

// Version returns the current version of a name's state.
func (s *Store) Version(ctx context.Context, name string) (Version, error) {
	return search(ctx, s, func(k *keyring) (Version, bool, error) {
		d, err := s.backend.state(ctx, k.stateLookup(name))
		return d.Version, d.id != 0, err
	})
}

// Record returns one record of a kind, or [ErrNotFound].
func (s *Store) Record(ctx context.Context, kind Kind, id ID) (Record, error) {
	records, err := s.readRecords(ctx, withID, id, kind)
	if err != nil {
		return Record{}, err
	}
	if len(records) == 0 {
		return Record{}, ErrNotFound
	}
	return records[0], nil
}

// Records returns the intact records of a kind whose IDs are below before, highest first.
func (s *Store) Records(ctx context.Context, kind Kind, before ID, limit int) ([]Record, error) {
	for toRead := limit; ; toRead *= 2 {
		read := 0
		intact, err := readIntact(ctx, s, func(k *keyring) ([]Record, error) {
			rows, err := selectRecords(ctx, s.backend, ofKind, kind, before, toRead)
			if read = len(rows); err != nil {
				return nil, err
			}
			return k.openRecords(rows)
		})
		if err != nil || read < toRead || len(intact) >= limit {
			return intact[:min(len(intact), limit)], err
		}
	}
}

// Claim returns records that are due by now, earliest first, and makes them due
// at until instead, so that no other process takes them meanwhile.
func (s *Store) Claim(ctx context.Context, kind Kind, now, until time.Time, limit int) ([]Record, error) {
	rows, err := s.backend.claim(ctx, kind, now, until, limit)
	if err != nil {
		return nil, err
	}
	return readIntact(ctx, s, func(k *keyring) ([]Record, error) { return k.openRecords(rows) })
}

// EachDue claims the records of a kind that are due by now, and calls do with each.
// It goes on past one that fails, which is due again in a minute, unless the store
// itself is failing.
func (s *Store) EachDue(ctx context.Context, kind Kind, now time.Time, do func(Record) error) (failures error) {
	for {
		due, err := s.Claim(ctx, kind, now, now.Add(time.Minute), rowsPerWrite)
		if len(due) == 0 {
			return errors.Join(failures, err)
		}
		for _, r := range due {
			if err = do(r); errors.Is(err, ErrUnavailable) {
				return err
			}
			failures = errors.Join(failures, err)
		}
	}
}

// Postpone changes when a record is due, if the record still exists.
func (s *Store) Postpone(ctx context.Context, id ID, due time.Time) error {
	return s.write(ctx, nil, func(tx transaction, _ *keyring) error { return tx.postpone(ctx, id, due) })
}

// PutConsoleSession stores a record outside any state.
func (s *Store) PutConsoleSession(ctx context.Context, id ID, data []byte, due time.Time) error {
	return s.write(ctx, nil, func(tx transaction, k *keyring) error {
		return tx.putRecord(ctx, k.sealRecord(0, "", Record{ID: id, Kind: ConsoleSession, Data: data, Due: due}))
	})
}

// Discard removes a message or a console session. That changes no state's version.
func (s *Store) Discard(ctx context.Context, id ID) error {
	return s.write(ctx, nil, func(tx transaction, _ *keyring) error { return tx.deleteRecord(ctx, id) })
}

// Counts returns the totals of [Edit.Count], from one UTC day through another.
func (s *Store) Counts(ctx context.Context, first, last time.Time) (map[string]int, error) {
	rows, err := readCounts(ctx, s.backend, dayOf(first), dayOf(last))
	sums := map[string]int{}
	for _, c := range rows {
		sums[c.Name] += c.N
	}
	return sums, err
}

func readCounts(ctx context.Context, from reader, firstDay, lastDay int64) ([]countRow, error) {
	return queryAll(ctx, from, (*countRow).fields, `SELECT day, name, n FROM tactus_counts WHERE day BETWEEN $1 AND $2`, firstDay, lastDay)
}

func dayOf(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

// These are the conditions by which records are selected. With plain "id" in place of
// "id + 0", PostgreSQL might walk the primary key of the whole table.
const (
	withID  = `id = $1 AND kind = $2`
	ofState = `state = $1 AND kind != $2 ORDER BY id + 0`
	ofKind  = `kind = $1 AND kind > 0 AND id < $2 ORDER BY id DESC LIMIT $3`
)

func selectRecords(ctx context.Context, from reader, where string, args ...any) ([]recordRow, error) {
	return queryAll(ctx, from, (*recordRow).fields, `SELECT id, state, kind, body FROM tactus_records WHERE `+where, args...)
}

func (s *Store) readRecords(ctx context.Context, where string, args ...any) ([]Record, error) {
	return withKeys(ctx, s, func(k *keyring) ([]Record, error) {
		rows, err := selectRecords(ctx, s.backend, where, args...)
		if err != nil {
			return nil, err
		}
		return k.openRecords(rows)
	})
}

// openRecords is openAll on one core, since a name has few.
func (k *keyring) openRecords(rows []recordRow) (intact []Record, damage error) {
	intact = make([]Record, 0, len(rows))
	for _, r := range rows {
		if record, err := k.openRecord(r); err == nil {
			intact = append(intact, record)
		} else {
			damage = err
		}
	}
	return intact, damage
}

func recordPages(ctx context.Context, from reader, do func([]recordRow) error) error {
	return pages(recordRow{}, func(after recordRow) ([]recordRow, error) { return from.allRecords(ctx, after.id, rowsPerWrite) }, do)
}

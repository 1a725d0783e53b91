package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A lookup is the keyed hash of a name, by which a backend finds its rows.
type lookup [16]byte

// A row is an account as a backend sees it.
type row struct {
	key      lookup // not set when read
	id       ID
	revision Revision // set by the backend

	// The head holds everything but the profile. It is encrypted separately, so that
	// the search index can be filled without reading profiles. It is empty once the
	// account is erased.
	head, profile []byte
}

type stateRow struct {
	Version
	used int64 // the day of its last edit
}

type recordRow struct {
	id, state ID
	kind      Kind
	body      []byte

	// Only allRecords reads these.
	due  *int64 // in Unix milliseconds
	used int64  // its state's
}

// An idleRow is a state that has not been used lately.
type idleRow struct {
	record        recordRow // any one of its records, for the name inside
	version       int64
	onlyScreening bool // whether it has no other kind of record but its history's key
}

type keyringRow struct {
	generation     int64
	check, secrets []byte
}

type keyRow struct {
	ID, Label string
	Digest    []byte
	Created   int64 // in Unix seconds
}

type countRow struct {
	Day  int64
	Name string
	N    int
}

// A logRow is an entry of the audit log, which is ordered by time and then by ID.
type logRow struct {
	time   int64 // in Unix microseconds
	id     ID
	action Action
	body   []byte
}

// A reader reads a database, or one transaction's view of it.
type reader interface {
	querier

	// get returns a row, or ErrNotFound.
	get(ctx context.Context, key lookup) (row, error)
	// keyOf is the reverse of get, and may be slow.
	keyOf(ctx context.Context, r row) (lookup, error)
	// changed returns the first rows whose revisions are above after, up to last.
	changed(ctx context.Context, after, last Revision, withProfiles bool, limit int) ([]row, error)

	// state returns zero for a key that has none.
	state(ctx context.Context, key lookup) (stateRow, error)
	allRecords(ctx context.Context, after ID, limit int) ([]recordRow, error)

	apiKeys(ctx context.Context) ([]keyRow, error)
}

// A backend is one kind of database. Each must pass the conformance suite, and
// must mark the database's own failures as [ErrUnavailable].
type backend interface {
	reader

	// getMany returns the rows of those keys that have one, in the keys' order.
	getMany(ctx context.Context, keys []lookup) ([]row, error)
	// wholeState returns a state without its Records, and their rows.
	wholeState(ctx context.Context, state, account lookup) (State, []recordRow, error)
	// idleStates returns, in order of ID, states that were last used before a day
	// and are not marked as enrolled.
	idleStates(ctx context.Context, after ID, day int64, limit int) ([]idleRow, error)

	// snapshot shows do the database as of one moment, and holds up no writer.
	snapshot(ctx context.Context, do func(reader) error) error
	// lastRevision returns a revision that covers every commit so far. No later
	// commit will have one at or below it. Passing an earlier result may make it
	// quicker.
	lastRevision(ctx context.Context, known Revision) (Revision, error)

	// nthRevision returns that of the nth row after a revision, or wraps [sql.ErrNoRows].
	nthRevision(ctx context.Context, after Revision, n int) (Revision, error)

	// lastEvent is lastRevision for the numbers of events.
	lastEvent(ctx context.Context) (int64, error)
	// withinState returns how to name a column in a query for one state's history, so that the
	// database finds the rows by their state.
	withinState(column string) string

	// write runs do with no other writer in its scope, and commits durably if it
	// returns nil.
	write(ctx context.Context, in scope, do func(transaction) error) error
	// rewrite runs do, which writes most of the database in one transaction. The
	// backend must be closed afterwards.
	rewrite(ctx context.Context, do func() error) error
	// writers is how many writes can usefully run at once.
	writers() int
	claim(ctx context.Context, kind Kind, now, until time.Time, limit int) ([]recordRow, error)
	// purge destroys the copies of erased rows that the database still holds, if it can.
	purge(ctx context.Context) error
	// checkFile looks for damage beneath the rows, if it can.
	checkFile(ctx context.Context) error
	close() error
}

// A scope is what a write locks against other writers.
type scope struct {
	states     []lookup // each locks its name's account and state, whether or not they exist
	everything bool

	// generation is that of the keyring that the writer encrypts with. If the store
	// has another, the write fails with errStaleKeys.
	generation int64
}

// checkGeneration begins each write, and follows each search that misses.
func (in scope) checkGeneration(ctx context.Context, tx querier) error {
	generation, err := queryOne(ctx, tx, oneColumn[int64], `SELECT generation FROM tactus_encryption`)
	if err == nil && generation != in.generation {
		return errStaleKeys
	}
	return err
}

// A transaction gives each row that it puts or erases a new revision.
type transaction interface {
	reader

	// exec may leave its statement, and any error, to a later call or the commit.
	exec(ctx context.Context, query string, args ...any) error

	// allocate returns a new ID for a key that has no row. The caller must then put
	// the row.
	allocate(ctx context.Context, key lookup) (ID, error)
	put(ctx context.Context, r row) error
	// erase forgets the key and empties its row, or returns ErrNotFound.
	erase(ctx context.Context, key lookup) error

	// putState returns ErrConflict, having written nothing, unless from is current.
	putState(ctx context.Context, key lookup, from Version, to stateRow) error
	// eraseState removes a state, its records and its history, or returns ErrNotFound.
	eraseState(ctx context.Context, key lookup) error
	// putRecord keeps the record's due time if r has none.
	putRecord(ctx context.Context, r recordRow) error
	postpone(ctx context.Context, id ID, due time.Time) error
	deleteRecord(ctx context.Context, id ID) error

	count(ctx context.Context, c countRow) error

	// skipEvents makes the numbers of later events higher than last.
	skipEvents(ctx context.Context, last int64) error

	// replaceAll erases every account, state, record and count, and the history, and runs load.
	replaceAll(ctx context.Context, load func() error) error
}

// unavailable marks an error of the database.
func unavailable(err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled), errors.Is(err, ErrUnavailable):
		return err
	case isDamagedFile(err):
		return damagedFile(err)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// These list the columns that both backends select, in order.

func (r *row) fields() []any       { return []any{&r.id, &r.revision, &r.head, &r.profile} }
func (r *stateRow) fields() []any  { return []any{&r.id, &r.version, &r.used} }
func (r *recordRow) fields() []any { return []any{&r.id, &r.state, &r.kind, &r.body} }
func (r *recordRow) allFields() []any {
	return append(r.fields(), &r.due, &r.used)
}
func (r *idleRow) fields() []any    { return append(r.record.fields(), &r.version, &r.onlyScreening) }
func (r *keyringRow) fields() []any { return []any{&r.generation, &r.check, &r.secrets} }
func (r *keyRow) fields() []any     { return []any{&r.ID, &r.Digest, &r.Label, &r.Created} }
func (r *countRow) fields() []any   { return []any{&r.Day, &r.Name, &r.N} }
func (r *logRow) fields() []any     { return []any{&r.time, &r.id, &r.action, &r.body} }

// pages calls do with each page of rows until there are none. It passes next the
// last row of the page before, or first for the first page.
func pages[R any](first R, next func(after R) ([]R, error), do func([]R) error) error {
	for after := first; ; {
		rows, err := next(after)
		if err != nil || len(rows) == 0 {
			return err
		}
		after = rows[len(rows)-1]
		if err := do(rows); err != nil {
			return err
		}
	}
}

package store

import (
	"context"
	"errors"
	"time"
)

type sqliteTx struct{ statements }

const nextRevision = `(SELECT coalesce(max(revision), 0) + 1 FROM accounts)`

func (t sqliteTx) allocate(ctx context.Context, key lookup) (ID, error) {
	id, err := queryOne(ctx, t, oneColumn[ID], `SELECT coalesce(max(id), 0) + 1 FROM accounts`)
	if err != nil {
		return 0, err
	}
	return id, t.addID(ctx, key, id)
}

func (t sqliteTx) put(ctx context.Context, r row) error {
	return t.exec(ctx, `REPLACE INTO accounts VALUES (?, `+nextRevision+`, zeroblob(?), ?, ?, zeroblob(?))`,
		r.id, guardSize, r.head, r.profile, padding(len(r.head)+len(r.profile)))
}

func (t sqliteTx) erase(ctx context.Context, key lookup) error {
	id, err := t.removeID(ctx, key)
	if err != nil {
		return err
	}
	return t.exec(ctx, `REPLACE INTO accounts (id, revision) VALUES (?, `+nextRevision+`)`, id)
}

func (t sqliteTx) putState(ctx context.Context, key lookup, from Version, to stateRow) error {
	if from != (Version{}) {
		return t.change(ctx, ErrConflict, `UPDATE states SET version = ?, used = ? WHERE id = ? AND version = ?`, to.version, to.used, int64(from.id), from.version)
	}
	if err := t.addID(ctx, key, to.id); err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO states (id, version, used) VALUES (?, ?, ?)`, to.id, to.version, to.used)
}

func (t sqliteTx) eraseState(ctx context.Context, key lookup) error {
	id, err := t.removeID(ctx, key)
	if err != nil {
		return err
	}
	return t.execEach(ctx, []string{
		`DELETE FROM schedule WHERE record IN (SELECT id FROM records WHERE state = ?)`,
		`DELETE FROM records WHERE state = ?`,
		`DELETE FROM events WHERE state = ?`,
		`DELETE FROM summaries WHERE state = ?`,
		`DELETE FROM states WHERE id = ?`,
	}, id)
}

func (t sqliteTx) execEach(ctx context.Context, queries []string, args ...any) error {
	for _, query := range queries {
		if err := t.exec(ctx, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// putRecord tries an update first: SQLite overwrites a row of unchanged size
// where it lies, touching no b-tree page and no index.
func (t sqliteTx) putRecord(ctx context.Context, r recordRow) error {
	zeros := padding(len(r.body))
	err := t.change(ctx, ErrNotFound, `UPDATE records SET body = ?, padding = zeroblob(?) WHERE id = ?`, r.body, int64(zeros), int64(r.id))
	if errors.Is(err, ErrNotFound) {
		err = t.exec(ctx, `INSERT INTO records VALUES (?, ?, ?, zeroblob(?), ?, zeroblob(?))`, r.id, r.state, r.kind, guardSize, r.body, zeros)
	}
	if err != nil || r.due == nil {
		return err
	}
	return t.exec(ctx, `REPLACE INTO schedule VALUES (?, ?, ?)`, r.id, r.kind, *r.due)
}

func (t sqliteTx) postpone(ctx context.Context, id ID, due time.Time) error {
	return t.exec(ctx, `UPDATE schedule SET due = ? WHERE record = ?`, due.UnixMilli(), id)
}

func (t sqliteTx) deleteRecord(ctx context.Context, id ID) error {
	return t.execEach(ctx, []string{`DELETE FROM schedule WHERE record = ?`, `DELETE FROM records WHERE id = ?`}, id)
}

func (t sqliteTx) count(ctx context.Context, c countRow) error {
	return t.exec(ctx, `INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n`, c.Day, c.Name, c.N)
}

// skipEvents relies on AUTOINCREMENT, which remembers the highest ID ever inserted.
func (t sqliteTx) skipEvents(ctx context.Context, last int64) error {
	return t.execEach(ctx, []string{`INSERT INTO events VALUES (?, 0, 0, 0, 0, x'')`, `DELETE FROM events WHERE id = ?`}, last+1)
}

func (t sqliteTx) replaceAll(ctx context.Context, load func() error) error {
	next, err := queryOne(ctx, t, oneColumn[Revision], `SELECT `+nextRevision)
	if err != nil {
		return err
	}
	// A restore writes all over the directory, so it needs a large cache. Its connection is then closed.
	if err := t.exec(ctx, `PRAGMA cache_size = -49152`); err != nil {
		return err
	}
	// Without OR FAIL, SQLite would copy every page into memory, so as to undo just this statement.
	if err := t.exec(ctx, `UPDATE OR FAIL accounts SET revision = revision + ?, guard = NULL, head = NULL, profile = NULL, padding = NULL WHERE guard IS NOT NULL`, next); err != nil {
		return err
	}
	if err := t.execEach(ctx, []string{`DELETE FROM schedule`, `DELETE FROM records`, `DELETE FROM states`, `DELETE FROM counts`, `DELETE FROM events`, `DELETE FROM summaries`}); err != nil {
		return err
	}
	if err := t.emptyDirectory(ctx); err != nil {
		return err
	}
	return load()
}

package store

import (
	"context"
	"errors"
	"time"
)

type sqliteTx struct{ statements }

const nextRevision = `(SELECT coalesce(max(revision), 0) + 1 FROM accounts)`

func (t sqliteTx) allocate(ctx context.Context, key lookup) (id ID, _ error) {
	if err := t.scan(ctx, `SELECT coalesce(max(id), 0) + 1 FROM accounts`, nil, &id); err != nil {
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

func (t sqliteTx) reserveIDs(ctx context.Context, floor ID, n int) (last ID, err error) {
	err = t.scan(ctx, `UPDATE last_id SET id = max(id, ?) + ? RETURNING id`, []any{floor, n}, &last)
	return last, err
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
		`DELETE FROM states WHERE id = ?`,
	}, id)
}

func (t sqliteTx) markEnrolled(ctx context.Context, state ID) error {
	return t.exec(ctx, `UPDATE states SET enrolled = true WHERE id = ?`, state)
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

// resealRecord keeps the padding, since the body keeps its size.
func (t sqliteTx) resealRecord(ctx context.Context, r recordRow, old []byte) error {
	return t.exec(ctx, `UPDATE records SET body = ? WHERE id = ? AND body = ?`, r.body, r.id, old)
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

func (t sqliteTx) putLog(ctx context.Context, r logRow) error {
	return t.exec(ctx, `REPLACE INTO log VALUES (?, ?, ?, ?)`, r.time, r.id, r.action, r.body)
}

func (t sqliteTx) pruneLog(ctx context.Context, before int64) error {
	return t.exec(ctx, `DELETE FROM log WHERE time < ? AND action NOT IN (?, ?)`, before, Erased, KeyRevoked)
}

func (t sqliteTx) addKey(ctx context.Context, key keyRow) error {
	return t.exec(ctx, `INSERT INTO api_keys VALUES (?, ?, ?, ?) ON CONFLICT (digest) DO NOTHING`, key.ID, key.Digest, key.Label, key.Created)
}

func (t sqliteTx) deleteKey(ctx context.Context, id string) error {
	return t.change(ctx, ErrNotFound, `DELETE FROM api_keys WHERE id = ?`, id)
}

func (t sqliteTx) putKeyring(ctx context.Context, r keyringRow) error {
	return t.exec(ctx, `REPLACE INTO encryption (rowid, generation, key_check, secrets) VALUES (1, ?, ?, ?)`, r.generation, r.check, r.secrets)
}

func (t sqliteTx) replaceAll(ctx context.Context, load func() error) error {
	var next Revision
	if err := t.scan(ctx, `SELECT `+nextRevision, nil, &next); err != nil {
		return err
	}
	if err := t.exec(ctx, `UPDATE accounts SET revision = revision + ?, guard = NULL, head = NULL, profile = NULL, padding = NULL WHERE guard IS NOT NULL`, next); err != nil {
		return err
	}
	if err := t.execEach(ctx, []string{`DELETE FROM schedule`, `DELETE FROM records`, `DELETE FROM states`, `DELETE FROM counts`}); err != nil {
		return err
	}
	if err := t.emptyDirectory(ctx); err != nil {
		return err
	}
	return load()
}

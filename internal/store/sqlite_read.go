package store

import (
	"context"
	"errors"
	"time"
)

// get needs no transaction, because IDs are never reused.
func (s statements) get(ctx context.Context, key lookup) (r row, _ error) {
	id, err := s.findID(ctx, key)
	if err == nil {
		r, err = queryOne(ctx, s, (*row).fields, `SELECT id, revision, head, profile FROM accounts WHERE id = ?`, int64(id))
	}
	if err == nil && len(r.head) == 0 {
		err = ErrNotFound // erased between the two reads
	}
	return r, err
}

func (s statements) changed(ctx context.Context, after, last Revision, withProfiles bool, limit int) ([]row, error) {
	return queryAll(ctx, s, (*row).fields, `
		SELECT id, revision, head, CASE WHEN ? THEN profile END FROM accounts
		WHERE revision > ? AND revision <= ? ORDER BY revision LIMIT ?`, withProfiles, after, last, limit)
}

func (s *sqliteBackend) nthRevision(ctx context.Context, after Revision, n int) (Revision, error) {
	return queryOne(ctx, s, oneColumn[Revision], `SELECT revision FROM accounts WHERE revision > ? ORDER BY revision LIMIT 1 OFFSET ?`, after, n-1)
}

func (s statements) state(ctx context.Context, key lookup) (r stateRow, _ error) {
	id, err := s.findID(ctx, key)
	if err == nil {
		r, err = queryOne(ctx, s, (*stateRow).fields, `SELECT id, version, used FROM states WHERE id = ?`, int64(id))
	}
	return r, ignoreNotFound(orNotFound(err))
}

func (s statements) allRecords(ctx context.Context, after ID, limit int) ([]recordRow, error) {
	return queryAll(ctx, s, (*recordRow).allFields, `
		SELECT r.id, state, r.kind, body, due, coalesce(used, 0)
		FROM records r LEFT JOIN schedule ON record = r.id LEFT JOIN states d ON d.id = state
		WHERE r.id > ? ORDER BY r.id LIMIT ?`, after, limit)
}

func (s statements) due(ctx context.Context, kind Kind, now time.Time, limit int) ([]recordRow, error) {
	return queryAll(ctx, s, (*recordRow).fields, `
		SELECT id, state, records.kind, body FROM records JOIN schedule ON record = id
		WHERE schedule.kind = ? AND due <= ? ORDER BY due, record LIMIT ?`, kind, now.UnixMilli(), limit)
}

func (s statements) apiKeys(ctx context.Context) ([]keyRow, error) {
	return queryAll(ctx, s, (*keyRow).fields, `SELECT id, digest, label, created FROM api_keys ORDER BY rowid`)
}

func (s *sqliteBackend) getMany(ctx context.Context, keys []lookup) (rows []row, _ error) {
	for _, key := range keys {
		if r, err := s.get(ctx, key); err == nil {
			rows = append(rows, r)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return rows, nil
}

func (s *sqliteBackend) wholeState(ctx context.Context, state, _ lookup) (State, []recordRow, error) {
	r, err := s.state(ctx, state)
	if err != nil || r.Version == (Version{}) {
		return State{}, nil, err
	}
	rows, err := selectRecords(ctx, s, ofState, r.id, Message)
	return State{Version: r.Version}, rows, err
}

func (s *sqliteBackend) idleStates(ctx context.Context, after ID, day int64, limit int) ([]idleRow, error) {
	return queryAll(ctx, s.statements, (*idleRow).fields, `
		SELECT r.id, s.id, r.kind, r.body, s.version, NOT EXISTS (SELECT 1 FROM records WHERE state = s.id AND kind NOT IN (?, ?))
		FROM states s INDEXED BY unenrolled_states CROSS JOIN records r ON r.id = (SELECT id FROM records WHERE state = s.id LIMIT 1)
		WHERE NOT s.enrolled AND s.id > ? AND s.used < ? ORDER BY s.id LIMIT ?`, Screening, HistoryKey, after, day, limit)
}

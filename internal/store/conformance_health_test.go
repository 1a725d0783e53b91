package store

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func testGivingUpIsNoOutage(t *testing.T, db database) {
	s, other, now := db.open(t), db.open(t), time.Now()
	fill(t, s)
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	calls := map[string]func(context.Context) error{
		"Erase":             func(ctx context.Context) error { return s.Erase(ctx, "never enrolled") },
		"Update":            func(ctx context.Context) error { return s.Update(ctx, "a", grow) },
		"Note":              func(ctx context.Context) error { return s.Note(ctx, Exported, "a") },
		"AddKey":            func(ctx context.Context) error { return s.AddKey(ctx, APIKey{ID: "new"}, "new") },
		"RevokeKey":         func(ctx context.Context) error { return s.RevokeKey(ctx, "id") },
		"Postpone":          func(ctx context.Context) error { return s.Postpone(ctx, 1, now) },
		"Discard":           func(ctx context.Context) error { return s.Discard(ctx, 1) },
		"PutConsoleSession": func(ctx context.Context) error { return s.PutConsoleSession(ctx, 1, nil, now) },
		"PruneLog":          func(ctx context.Context) error { return s.PruneLog(ctx, now) },
		"Backup": func(ctx context.Context) error {
			_, err := s.Backup(ctx, io.Discard, BackupOptions{})
			return err
		},
		"an update that outlasts its deadline": func(context.Context) error {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			return s.Update(ctx, "a", func(a *Account) error { <-ctx.Done(); return grow(a) })
		},
	}
	for name, call := range calls {
		for _, ctx := range []context.Context{expired, cancelled} {
			if call(ctx) == nil {
				t.Errorf("%s succeeded for a caller that had given up", name)
			}
			if err := s.Writable(t.Context()); err != nil {
				t.Fatalf("after %s: %v", name, err)
			}
		}
	}
	if warnings := must.Have(selectRecords(t.Context(), other.backend, withID, warningID, probe))(t); len(warnings) > 0 {
		t.Error("other processes were warned of an outage")
	}
}

func testStalledSharedWriteIsAnOutage(t *testing.T, db database) {
	s := db.open(t)
	ctx, cancel := context.WithTimeoutCause(t.Context(), 0, errTooSlow)
	defer cancel()
	wantError(t, s.Update(ctx, "a", grow), ErrUnavailable)
	wantError(t, s.health.failure, ErrUnavailable)
}

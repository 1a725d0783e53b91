package tactus

import (
	"context"
	"iter"

	"github.com/tactus-auth/tactus/internal/store"
)

// A LogEntry is one line of the audit log, stored along with what it tells of:
//
//	ID      // unique
//	Time    time.Time
//	Action  LogAction
//	Actor   string // from WithActor
//	Subject string // a keyed hash of the account's name, or the ID of an API key
//	Account string // the name, while the account exists
type LogEntry = store.Entry

// A LogAction is "enroll", "export", "erase", "remove_device", "create_key",
// "revoke_key", "backup", "restore" or "rotate_key".
type LogAction = store.Action

// A LogQuery picks entries. Its zero value picks all.
//
//	Since   time.Time
//	Actions []LogAction
//	Account string // which may have been erased
type LogQuery = store.LogQuery

// WithActor names who is acting, for the entries that calls with ctx make.
func WithActor(ctx context.Context, actor string) context.Context { return store.WithActor(ctx, actor) }

// Log yields entries of the audit log, oldest first.
func (e *Engine) Log(ctx context.Context, q LogQuery) iter.Seq2[LogEntry, error] {
	return e.store.Log(ctx, q)
}

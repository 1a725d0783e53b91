package tactus

import (
	"context"
	"iter"
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

// A LogEntry is one line of the audit log, stored along with what it tells of.
type LogEntry struct {
	ID     int64     `json:"id,string"`
	Time   time.Time `json:"time"`
	Action LogAction `json:"action"`
	Actor  string    `json:"actor"` // from WithActor

	// Subject is a keyed hash of the account's name, or the ID of an API key.
	Subject string `json:"subject,omitempty"`

	// Account is the name, for as long as the account exists.
	Account string `json:"account,omitempty"`
}

// A LogAction is "enroll", "export", "erase", "remove_device", "too_many_attempts",
// "create_key", "revoke_key", "backup", "restore" or "rotate_key".
type LogAction string

func (e LogEntry) stored() store.Entry {
	return store.Entry{ID: store.ID(e.ID), Time: e.Time, Action: store.Action(e.Action), Actor: e.Actor, Subject: e.Subject}
}

// Valid reports whether e has what an entry of the log has.
func (e LogEntry) Valid() bool { return e.stored().Valid() }

// A LogQuery picks entries. Its zero value picks all.
type LogQuery struct {
	Since   time.Time
	Actions []LogAction
	Account string // which may have been erased
}

// WithActor names who is acting, for the entries that calls with ctx make.
func WithActor(ctx context.Context, actor string) context.Context { return store.WithActor(ctx, actor) }

// Log yields entries of the audit log, oldest first.
func (e *Engine) Log(ctx context.Context, q LogQuery) iter.Seq2[LogEntry, error] {
	actions := convert(q.Actions, func(a LogAction) store.Action { return store.Action(a) })
	return convertAll(e.store.Log(ctx, store.LogQuery{Since: q.Since, Actions: actions, Account: q.Account}), func(e store.Entry) LogEntry {
		return LogEntry{int64(e.ID), e.Time, LogAction(e.Action), e.Actor, e.Subject, e.Account}
	})
}

package tactus

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A Notification tells of a change in a session's verdict. Under Policy.Notify,
// each is stored along with its change, and waits until it is dismissed.
type Notification struct {
	ID       string       `json:"id"`
	Time     time.Time    `json:"time"`
	Previous Verdict      `json:"previous_verdict"`
	Session  SessionState `json:"session"`

	record store.ID
}

// report has a session stored after it was used, with news of any new verdict.
func (c *change) report(s *liveSession) {
	s.Used = session.At(c.now)
	c.save(s)
	state := c.state(s, 0)
	if c.engine.policy.Notify && state.Verdict != s.Reported {
		data, err := json.Marshal(Notification{ID: "msg_" + rand.Text(), Time: c.now.UTC(), Previous: s.Reported, Session: state})
		c.fail(err)
		c.edit.Put = append(c.edit.Put, store.Record{ID: c.newID(), Kind: store.Message, Data: data, Due: c.now})
	}
	s.Reported = state.Verdict
}

// ClaimNotifications returns up to limit that are due, oldest first. Each falls
// due again after the lease, unless it is dismissed or postponed.
func (e *Engine) ClaimNotifications(ctx context.Context, limit int, lease time.Duration) ([]Notification, error) {
	now := e.now()
	records, err := e.store.Claim(ctx, store.Message, now, now.Add(lease), limit)
	if err != nil {
		return nil, err
	}
	notifications := make([]Notification, len(records))
	for i, r := range records {
		if err := json.Unmarshal(r.Data, &notifications[i]); err != nil {
			return nil, err
		}
		notifications[i].record = r.ID
	}
	return notifications, nil
}

// DismissNotification deletes one that was claimed.
func (e *Engine) DismissNotification(ctx context.Context, n Notification) error {
	return e.store.Discard(ctx, n.record)
}

// PostponeNotification makes one that was claimed fall due at another time.
func (e *Engine) PostponeNotification(ctx context.Context, n Notification, due time.Time) error {
	return e.store.Postpone(ctx, n.record, due)
}

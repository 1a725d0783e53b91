package admin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// A Message tells of an event in a session. It stays in the outbox
// until it is dismissed, or its account is erased. Its JSON is what is stored.
type Message struct {
	ID              string          `json:"id"`
	Time            time.Time       `json:"time"`
	PreviousVerdict string          `json:"previous_verdict"`
	Session         json.RawMessage `json:"session"`

	Type    history.Type      `json:"type,omitzero"` // empty in the first release, which told only of verdicts
	Level   string            `json:"level,omitzero"`
	Label   string            `json:"label,omitzero"`
	Context map[string]string `json:"context,omitempty"`

	record store.ID
}

// NewMessage returns the record of a message that is due at once. The caller
// stores it in the transaction of the event, so that a crash cannot
// keep the change and lose the message.
func NewMessage(id store.ID, e history.Event, previous decide.Verdict, session any) (store.Record, error) {
	state, err := json.Marshal(session)
	if err != nil {
		return store.Record{}, err
	}
	data, err := json.Marshal(Message{
		ID: "msg_" + rand.Text(), Time: e.Time, PreviousVerdict: string(previous), Session: state,
		Type: e.Type, Level: e.Level, Label: e.Label, Context: e.Context,
	})
	return store.Record{ID: id, Kind: store.Message, Data: data, Due: e.Time}, err
}

// ClaimMessages returns up to limit messages that are due, oldest first. Each is
// due again after the lease, unless it is dismissed or postponed.
func (s *Service) ClaimMessages(ctx context.Context, limit int, lease time.Duration) ([]Message, error) {
	now := s.Accounts.Now()
	records, err := s.Store.Claim(ctx, store.Message, now, now.Add(lease), limit)
	if err != nil {
		return nil, err
	}
	messages := make([]Message, len(records))
	for i, r := range records {
		if err := json.Unmarshal(r.Data, &messages[i]); err != nil {
			return nil, err
		}
		messages[i].record = r.ID
	}
	return messages, nil
}

// DismissMessage deletes a message that was claimed.
func (s *Service) DismissMessage(ctx context.Context, m Message) error {
	return s.Store.Discard(ctx, m.record)
}

// PostponeMessage makes a message that was claimed due again after a wait.
func (s *Service) PostponeMessage(ctx context.Context, m Message, wait time.Duration) error {
	return s.Store.Postpone(ctx, m.record, s.Accounts.Now().Add(wait))
}

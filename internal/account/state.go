package account

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A state is one account's live records, decoded: a copy of what the store held at
// some version. Whatever is worked out from it counts only if the store still has
// that version afterwards.
type state struct {
	name    string
	version store.Version
	last    *store.Commit // the one that gives it that version, if this process made it

	sessions  []*liveSession // oldest first
	screening screening
	key       *forgery.Key // of its replay sketches

	screeningID, pressesID store.ID
	historySecret          []byte // nil until it has a history

	derived   derived
	validated bool // whether derived is known to be from this version's profile

	revision   store.Revision // of the account, when the state was read; zero if not known
	generation int64          // of the store's keys then
}

type liveSession struct {
	*session.Session
	id, logID store.ID
}

func (s *Service) decodeState(name string, stored store.State) (*state, error) {
	st, err := s.decodeRecords(name, stored)
	st.key = s.replayKey(name)
	return st, err
}

func (s *Service) decodeRecords(name string, stored store.State) (*state, error) {
	st := &state{name: name, version: stored.Version, revision: stored.Revision, generation: stored.Generation}
	logs := map[store.ID]store.Record{} // by session
	var err error
	for _, r := range stored.Records {
		switch r.Kind {
		case store.Screening:
			st.screeningID, err = r.ID, errors.Join(err, st.screening.parse(r.Data))
		case store.Presses:
			st.pressesID = r.ID
		case store.HistoryKey:
			st.historySecret = r.Data
		case store.SessionLog:
			logs[store.ID(binary.BigEndian.Uint64(r.Data))] = store.Record{ID: r.ID, Data: r.Data[8:]}
		}
	}
	for _, r := range stored.Records {
		if r.Kind == store.Session && err == nil {
			live := &liveSession{id: r.ID, logID: logs[r.ID].ID}
			live.Session, err = session.Decode(s.Channels, r.Data, logs[r.ID].Data)
			st.sessions = append(st.sessions, live)
		}
	}
	return st, err
}

func (st *state) find(id store.ID) *liveSession {
	for _, s := range st.sessions {
		if s.id == id {
			return s
		}
	}
	return nil
}

// awaitLast waits for the store to catch up with the state. If it never will, the
// operation has to start again.
func (st *state) awaitLast(ctx context.Context) error {
	if st.last == nil {
		return nil
	}
	err := st.last.Wait(ctx)
	if err != nil && ctx.Err() == nil {
		return store.ErrConflict
	}
	return err
}

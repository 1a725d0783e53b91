package account

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// MaxSessions is the most that an account has at once.
const MaxSessions = 1000

// The names of the store's daily counts.
const (
	CountStarted    = "sessions started"
	CountChallenged = "sessions challenged"
)

// A Status is the verdict on a session, and what to do about it.
type Status struct {
	decide.Result
	ID, Account                string
	Action                     session.Action
	Trusted, Challenged        bool
	Started, Evidence, Expires time.Time
}

func (tx *transaction) status(s *liveSession, fresh time.Duration) Status {
	policy := tx.service.Policy
	r, action := policy.Decide(s.Session, tx.env(s), fresh)
	return Status{
		Result: r, ID: s.ID, Account: tx.name, Action: action, Trusted: s.Trust.At(tx.now, policy.Fresh).Learns(),
		Challenged: s.Challenged, Started: s.Started, Evidence: s.Trust.Evidence(), Expires: policy.Expiry(s.Session),
	}
}

// StartSession returns a new session's ID and its page's token.
func (s *Service) StartSession(ctx context.Context, name string, trusted bool) (id, token string, _ error) {
	record, err := s.Store.NewID(ctx)
	if err != nil {
		return "", "", err
	}
	id, token = s.Store.NewHandle(record), s.Store.NewHandle(record)
	err = s.updateOrCreate(ctx, name, func(tx *transaction) error {
		if tx.flush(nil); len(tx.sessions) >= MaxSessions {
			tx.end(slices.MinFunc(tx.sessions, func(a, b *liveSession) int { return a.Used.Compare(b.Used) }))
		}
		if trusted {
			tx.resetAttempts()
		}
		tx.enrolledSketches() // now, rather than while a batch waits
		live := &liveSession{Session: session.New(trusted, tx.now), id: record}
		live.ID, live.TokenHash, live.Reported = id, hashToken(token), tx.status(live, 0).Verdict
		tx.sessions, tx.edit.Count = append(tx.sessions, live), []string{CountStarted}
		tx.schedule(live)
		return nil
	})
	if err != nil {
		return "", "", err
	}
	s.states.addSession(record, name)
	return id, token, nil
}

// AddBatch judges and stores a batch from the page that holds token.
func (s *Service) AddBatch(ctx context.Context, token string, batch session.Batch) error {
	return s.withToken(ctx, token, func(tx *transaction, live *liveSession) error {
		if isNew, err := live.Admit(batch, tx.now); !isNew {
			return err
		}
		tx.flush(live)
		if live.Add(tx.env(live), batch); live.Dirty() && !tx.template().Ready() {
			tx.flush(nil) // Searches and lists find only the accounts that the store has.
		}
		tx.report(live)
		return nil
	})
}

// Check returns a session's status for a site that is about to act on it. Unless
// account is nil, the session must be that account's.
func (s *Service) Check(ctx context.Context, id string, account *string, fresh time.Duration) (Status, error) {
	return s.withStatus(ctx, id, fresh, func(tx *transaction, live *liveSession) error {
		if account != nil && *account != tx.name {
			return ErrNoSession
		}
		if tx.flush(live); !live.Challenged && tx.status(live, fresh).Action != session.Allow {
			live.Challenged, tx.edit.Count = true, []string{CountChallenged}
			tx.save(live)
		}
		// Renewing at every check would make each a write.
		if tx.now.Sub(live.Used) >= min(time.Minute, s.Policy.Idle/10) {
			live.Used = tx.now
			tx.save(live)
		}
		return nil
	})
}

// Confirm records that the visitor has passed a second factor.
func (s *Service) Confirm(ctx context.Context, id string) (Status, error) {
	return s.withStatus(ctx, id, 0, func(tx *transaction, live *liveSession) error {
		tx.flush(live)
		tx.resetAttempts()
		live.Confirm(tx.env(live))
		tx.report(live)
		return nil
	})
}

// Reject records that the visitor has failed one.
func (s *Service) Reject(ctx context.Context, id string) (Status, error) {
	return s.withStatus(ctx, id, 0, func(tx *transaction, live *liveSession) error {
		live.Reject(tx.env(live))
		tx.report(live)
		return nil
	})
}

// Force fixes a session's verdict in test mode.
func (s *Service) Force(ctx context.Context, id string, verdict decide.Verdict) (Status, error) {
	return s.withStatus(ctx, id, 0, func(tx *transaction, live *liveSession) error {
		live.Forced = verdict
		tx.report(live)
		return nil
	})
}

// History returns a session's status and its latest windows, and changes nothing.
func (s *Service) History(ctx context.Context, id string) (status Status, windows []session.Window, err error) {
	status, err = s.withStatus(ctx, id, 0, func(_ *transaction, live *liveSession) error {
		windows = live.History()
		return nil
	})
	return status, windows, err
}

// EndSession ends a session.
func (s *Service) EndSession(ctx context.Context, id string) error {
	return s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		tx.end(live)
		return nil
	})
}

func (tx *transaction) end(s *liveSession) {
	s.End(tx.env(s))
	tx.remember(s.Seen)
	is := func(other *liveSession) bool { return other == s }
	tx.sessions, tx.dirtySessions = slices.DeleteFunc(tx.sessions, is), slices.DeleteFunc(tx.dirtySessions, is)
	tx.edit.Delete = append(tx.edit.Delete, s.id, s.logID)
}

// report saves a session that was used, and queues a message if its verdict has changed.
func (tx *transaction) report(s *liveSession) {
	s.Used = tx.now
	tx.save(s)
	status := tx.status(s, 0)
	if newMessage := tx.service.Message; newMessage != nil && status.Verdict != s.Reported {
		message, err := newMessage(tx.newID(), tx.now, s.Reported, status)
		tx.fail(err)
		tx.edit.Put = append(tx.edit.Put, message)
	}
	s.Reported = status.Verdict
}

// schedule saves a session, and has Sweep look at it when it may have expired.
func (tx *transaction) schedule(s *liveSession) {
	tx.scheduled = s
	tx.save(s)
}

func (tx *transaction) expired(s *liveSession) bool {
	return !tx.now.Before(tx.service.Policy.Expiry(s.Session))
}

func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

type sessionFunc func(*transaction, *liveSession) error

func (s *Service) withToken(ctx context.Context, token string, do sessionFunc) error {
	hash := hashToken(token)
	return s.withSession(ctx, s.Store.Locate(token), func(live *liveSession) bool { return subtle.ConstantTimeCompare(live.TokenHash, hash) == 1 }, do)
}

func (s *Service) withID(ctx context.Context, id string, do sessionFunc) error {
	return s.withSession(ctx, s.Store.Locate(id), func(live *liveSession) bool { return subtle.ConstantTimeCompare([]byte(live.ID), []byte(id)) == 1 }, do)
}

// withSession is update for a live session, provided that the caller may use it.
func (s *Service) withSession(ctx context.Context, record store.ID, may func(*liveSession) bool, do sessionFunc) error {
	name, err := s.accountOf(ctx, record)
	if err != nil {
		return err
	}
	return s.update(ctx, name, func(tx *transaction) error {
		live := tx.find(record)
		if live == nil || !may(live) || tx.expired(live) {
			return ErrNoSession
		}
		return do(tx, live)
	})
}

// withStatus is withID, and returns the session's status afterwards.
func (s *Service) withStatus(ctx context.Context, id string, fresh time.Duration, do sessionFunc) (status Status, _ error) {
	err := s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		err := do(tx, live)
		status = tx.status(live, fresh)
		return err
	})
	return status, err
}

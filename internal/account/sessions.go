package account

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// MaxSessions is the most that an account has at once.
const MaxSessions = 1000

// A Status is the verdict on a session, and what to do about it.
type Status struct {
	session.Decision
	ID, Account      string
	Challenged       bool
	Started, Expires time.Time
}

func (tx *transaction) status(s *liveSession, q session.Query) Status {
	policy := tx.service.Policy
	return Status{policy.Decide(s.Session, tx.env(s), q), s.ID, tx.name, s.Challenged, s.Started, policy.Expiry(s.Session)}
}

// StartSession returns a new session's ID and its page's token. A proof that is no
// good gives no evidence, but must not keep anyone from signing in.
func (s *Service) StartSession(ctx context.Context, name string, trusted bool, proof string, siteContext map[string]string) (id, token string, _ error) {
	record, err := s.Store.NewID(ctx)
	if err != nil {
		return "", "", err
	}
	signIn, valid := browser.ParseSignIn(proof, s.now())
	first := session.Batch{Input: evidence.Sample{}, TimerStep: signIn.TimerStep, Automated: signIn.Automated}
	valid = valid && s.Channels.Decode(first.Input, signIn.Fields) == nil
	err = s.update(ctx, name, func(tx *transaction) error {
		// These rest on the store's keys, which may have changed since the last try.
		id, token, first.Browser = s.Store.NewHandle(record), s.Store.NewHandle(record), s.browserID(signIn.Key, name)
		if tx.flush(nil); len(tx.sessions) >= MaxSessions {
			tx.end(slices.MinFunc(tx.sessions, func(a, b *liveSession) int { return a.Used.Compare(b.Used) }), history.Displaced)
		}
		if trusted {
			tx.resetAttempts()
		}
		tx.enrolledSketches() // now, rather than while a batch waits
		live := &liveSession{Session: session.New(trusted, tx.now), id: record}
		live.ID, live.TokenHash, tx.sessions = id, HashToken(token), append(tx.sessions, live)
		live.Reported = tx.status(live, session.Query{}).Verdict
		tx.schedule(live)
		signedIn := valid && tx.useSignIn(signIn)
		if signedIn {
			tx.add(live, first)
		} else if proof != "" {
			live.RefuseSignIn()
		}
		status := tx.status(live, session.Query{})
		start := tx.event(history.Start, status)
		start.Context = siteContext
		if tx.record(live, status, start); signedIn {
			tx.reportInput(live)
		}
		return nil
	})
	if err != nil {
		return "", "", err
	}
	s.states.addSession(record, name)
	return id, token, nil
}

func (s *Service) browserID(key browser.Key, name string) browser.ID {
	if key == nil {
		return browser.ID{}
	}
	return key.ID(s.Store.Secret("browser"), name)
}

// AddBatch judges and stores a batch from the page that holds token, in a browser
// that may have a key.
func (s *Service) AddBatch(ctx context.Context, token string, key browser.Key, batch session.Batch) error {
	return s.withToken(ctx, token, func(tx *transaction, live *liveSession) error {
		batch.Browser = s.browserID(key, tx.name)
		if isNew, err := live.Admit(batch, tx.now); !isNew {
			return err
		}
		tx.flush(live)
		tx.add(live, batch)
		if tx.reportInput(live); batch.Pasted > 0 {
			tx.recordPaste(live, batch.Pasted)
		}
		return nil
	})
}

func (tx *transaction) add(live *liveSession, batch session.Batch) {
	live.Add(tx.env(live), batch)
	for c := range tx.service.Channels.In(batch.Input) {
		if live.Dirty() && c.Judges() && !tx.template().Knows(c.Spec().Unit) {
			tx.flush(nil) // Searches and lists find only what the store has.
		}
	}
}

func (tx *transaction) reportInput(live *liveSession) {
	const recheck = time.Hour // since noting a match reads the profile
	if tx.report(live); live.Reported == decide.Match && tx.now.Sub(live.MatchNoted) >= recheck {
		live.MatchNoted = tx.now
		tx.noteMatch(live.Recent())
	}
}

// noteMatch keeps the day on which each device was last used.
func (tx *transaction) noteMatch(matched evidence.Sample) {
	if tx.now.Before(tx.validDerived().allUsed.AddDate(0, 0, 1)) {
		return // which spares reading the profile
	}
	for c, in := range tx.service.Channels.In(matched) {
		if c.Judges() && tx.readProfile().NoteMatch(c, in, tx.now) {
			tx.editProfile()
		}
	}
}

// A Check is a site's question about a session that it is about to act on.
type Check struct {
	Level session.Level
	Fresh time.Duration

	// Each of these is nil if there is none. The session must be the account's.
	Proof, Account *string

	Label   string
	Context map[string]string
}

// Check answers one, and uses up its proof.
func (s *Service) Check(ctx context.Context, id string, check Check) (status Status, _ error) {
	err := s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		if check.Account != nil && *check.Account != tx.name {
			return ErrNoSession
		}
		q := live.Ask(check.Proof, tx.now)
		q.Level, q.Fresh = check.Level, check.Fresh
		// Renewing at every check would make each rewrite the session.
		if q.Visitor != nil || tx.now.Sub(live.Used) >= min(time.Minute, s.Policy.Idle/10) {
			live.Used = tx.now
			tx.save(live)
		}
		tx.flush(live)
		status = tx.status(live, q)
		e := tx.event(history.Check, status)
		e.Level, e.Proof, e.Label, e.Context = string(cmp.Or(q.Level, session.Normal)), "none", check.Label, check.Context
		if e.Support = status.Support; q.Visitor != nil {
			e.Proof = "good"
		} else if q.HasProof {
			e.Proof = "bad"
		}
		tx.record(live, status, e)
		status.Challenged = live.Challenged
		return nil
	})
	return status, err
}

// Confirm records that the visitor who made a proof, if there is one, has passed a
// second factor. A proof that is no good confirms nobody, since a guess could be a thief.
func (s *Service) Confirm(ctx context.Context, id string, proof *string) (status Status, _ error) {
	err := s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		tx.flush(live)
		tx.resetAttempts()
		q := live.Ask(proof, tx.now)
		if !q.HasProof || q.Visitor != nil {
			live.Confirm(tx.env(live), q.Visitor)
		}
		status = tx.reportCall(live, history.Confirm, q)
		return nil
	})
	return status, err
}

// Reject records that the visitor has failed one.
func (s *Service) Reject(ctx context.Context, id string) (Status, error) {
	return s.withStatus(ctx, id, func(tx *transaction, live *liveSession) error {
		if !live.Rejected {
			tx.edit.Log, tx.edit.Item.Session = store.Rejected, live.id
		}
		live.Reject(tx.env(live))
		tx.reportCall(live, history.Reject, session.Query{})
		return nil
	})
}

// reportCall records a call that has changed a session, and then any change of verdict.
func (tx *transaction) reportCall(live *liveSession, t history.Type, q session.Query) Status {
	live.Used = tx.now
	status := tx.status(live, q)
	tx.record(live, status, tx.event(t, status))
	tx.report(live)
	return status
}

// Force fixes a session's verdict in test mode.
func (s *Service) Force(ctx context.Context, id string, verdict decide.Verdict) (Status, error) {
	return s.withStatus(ctx, id, func(tx *transaction, live *liveSession) error {
		live.Forced = verdict
		tx.report(live)
		return nil
	})
}

// History returns a session's status and its latest windows, and changes nothing.
func (s *Service) History(ctx context.Context, id string) (status Status, windows []history.Window, err error) {
	status, err = s.withStatus(ctx, id, func(_ *transaction, live *liveSession) error {
		windows = live.History()
		return nil
	})
	return status, windows, err
}

// EndSession ends a session.
func (s *Service) EndSession(ctx context.Context, id string) error {
	return s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		tx.end(live, history.EndedBySite)
		return nil
	})
}

// end returns the summary that it leaves in the history.
func (tx *transaction) end(s *liveSession, cause string) history.Summary {
	status := tx.status(s, session.Query{})
	e := tx.event(history.End, status)
	if e.Cause = cause; cause == history.EndedByAdmin {
		e.Actor = store.ActorOf(tx.ctx)
	}
	s.End(tx.env(s))
	tx.putWindows(s, true)
	tx.record(s, status, e)
	tx.remember(s.Seen)
	is := func(other *liveSession) bool { return other == s }
	tx.sessions, tx.dirtySessions = slices.DeleteFunc(tx.sessions, is), slices.DeleteFunc(tx.dirtySessions, is)
	tx.edit.Delete = append(tx.edit.Delete, s.id, s.logID)
	return tx.summary(s, status)
}

// schedule saves a session, and has Sweep look at it when it may have expired.
func (tx *transaction) schedule(s *liveSession) {
	tx.scheduled = s
	tx.save(s)
}

func (tx *transaction) expired(s *liveSession) bool {
	return !tx.now.Before(tx.service.Policy.Expiry(s.Session))
}

// HashToken returns what is stored in place of a token.
func HashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

type sessionFunc func(*transaction, *liveSession) error

func (s *Service) withToken(ctx context.Context, token string, do sessionFunc) error {
	hash := HashToken(token)
	return s.withSession(ctx, s.Store.Locate(ctx, token), func(live *liveSession) bool { return subtle.ConstantTimeCompare(live.TokenHash, hash) == 1 }, do)
}

func (s *Service) withID(ctx context.Context, id string, do sessionFunc) error {
	return s.withSession(ctx, s.Store.Locate(ctx, id), func(live *liveSession) bool { return subtle.ConstantTimeCompare([]byte(live.ID), []byte(id)) == 1 }, do)
}

// withSession is update for a live session, provided that the caller may use it.
func (s *Service) withSession(ctx context.Context, record store.ID, may func(*liveSession) bool, do sessionFunc) error {
	return s.withRecord(ctx, record, func(tx *transaction, live *liveSession) error {
		if !may(live) || tx.expired(live) {
			return ErrNoSession
		}
		return do(tx, live)
	})
}

// withRecord is update for a session that has not ended, though it may have expired.
func (s *Service) withRecord(ctx context.Context, record store.ID, do sessionFunc) error {
	name, err := s.accountOf(ctx, record)
	if err != nil {
		return err
	}
	return s.update(ctx, name, func(tx *transaction) error {
		live := tx.find(record)
		if live == nil {
			return ErrNoSession
		}
		return do(tx, live)
	})
}

// withStatus is withID, and returns the session's status afterwards.
func (s *Service) withStatus(ctx context.Context, id string, do sessionFunc) (status Status, _ error) {
	err := s.withID(ctx, id, func(tx *transaction, live *liveSession) error {
		err := do(tx, live)
		status = tx.status(live, session.Query{})
		return err
	})
	return status, err
}

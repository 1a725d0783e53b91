package account

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/store"
)

// screening is what an account remembers in order to refuse replays and guesses.
type screening struct {
	seen forgery.Seen // of ended sessions and of samples

	// failed lists the attempts since the owner was last known to be there: the ID of
	// a session, or zero for a sample. A session is listed while it is still trying,
	// or any number could try side by side.
	failed []store.ID
}

// The stored form is this byte and the failed attempts, if there are any, and
// then the sketches, whose own first byte is lower.
const failuresFollow = 0x80

func (s *screening) bytes() (b []byte) {
	if len(s.failed) > 0 {
		b = varint.AppendNumbers([]byte{failuresFollow}, len(s.failed))
	}
	for _, id := range s.failed {
		b = binary.AppendUvarint(b, uint64(id))
	}
	return append(b, s.seen.Bytes()...)
}

func (s *screening) parse(data []byte) (err error) {
	in := varint.Reader{Rest: data}
	if len(data) > 0 && data[0] == failuresFollow {
		in.Take(1)
		for range in.Count() {
			s.failed = append(s.failed, store.ID(in.UpTo(math.MaxInt64)))
		}
	}
	if s.seen, err = forgery.ParseSeen(in.Rest); in.Failed {
		return errors.New("the record of failed attempts is damaged")
	}
	return err
}

// lockedOut reports whether too many attempts have failed, apart from one session's.
func (tx *transaction) lockedOut(session store.ID) bool {
	failures := len(tx.screening.failed)
	if tx.hasFailed(session) {
		failures--
	}
	return failures >= decide.Tuning.MaxFailures
}

func (tx *transaction) hasFailed(session store.ID) bool {
	return session != 0 && slices.Contains(tx.screening.failed, session)
}

// attempt records the outcome of a sample, or that of a session so far.
func (tx *transaction) attempt(session store.ID, matched bool) {
	switch s := &tx.screening; {
	case matched:
		tx.resetAttempts()
	case len(s.failed) <= decide.Tuning.MaxFailures && !tx.hasFailed(session):
		if s.failed, tx.dirtyScreening = append(s.failed, session), true; len(s.failed) > decide.Tuning.MaxFailures {
			tx.edit.Log = store.LockedOut
			tx.service.Log.WarnContext(tx.ctx, "an account has had too many failed attempts, and matches nothing until its owner passes a challenge; the audit log names it")
		}
	}
}

// resetAttempts is for when the owner is known to be there.
func (tx *transaction) resetAttempts() {
	if len(tx.screening.failed) > 0 {
		tx.screening.failed, tx.dirtyScreening = nil, true
	}
}

func (s *Service) replayKey(name string) *forgery.Key {
	return forgery.NewKey(s.Store.Secret("replay"), name)
}

// replayed adds the last events of some input to own, and reports whether own or
// the account has seen them before.
func (tx *transaction) replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool {
	known := append(make([]*forgery.Sketch, 0, 7+2*len(tx.sessions)), &own.Owner)
	add := func(seen forgery.Seen) {
		if s := seen[c.Spec().Unit]; s != nil && s != own {
			known = append(known, &s.Owner, &s.Other)
		}
	}
	add(tx.screening.seen)
	for _, seen := range tx.enrolledSketches() {
		add(seen)
	}
	for _, s := range tx.sessions {
		add(s.Seen)
	}
	return c.Replayed(in, last, tx.key, &own.Other, known)
}

// screen returns the reasons to think that a sample is forged. If there are none
// it remembers the sample, as the owner's or not. A forgery is not remembered, so
// that repeating one pushes nothing out.
func (tx *transaction) screen(sample evidence.Sample, owners bool) (reasons []decide.Reason) {
	seen := forgery.Seen{}
	for c, in := range tx.service.Channels.In(sample) {
		if _, unusable := c.Mode(in); unusable != "" {
			continue // Nor is it judged or learnt.
		}
		own := seen.Of(c.Spec().Unit)
		if tx.replayed(c, in, in.Len(), own) {
			reasons = append(reasons, decide.Replay)
		}
		if c.Automated(in, in.Len()) {
			reasons = append(reasons, decide.Automation)
		}
		if owners {
			own.Promote(in.Len())
		}
	}
	if reasons == nil {
		tx.remember(seen)
	}
	return slices.Compact(reasons)
}

func (tx *transaction) remember(seen forgery.Seen) {
	if seen.Marks() > 0 {
		tx.screening.seen.Merge(seen)
		tx.dirtyScreening = true
	}
}

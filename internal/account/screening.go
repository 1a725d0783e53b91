package account

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/internal/store"
)

// screening is what an account remembers in order to refuse replays and guesses.
type screening struct {
	seen forgery.Seen // of ended sessions and of samples

	// failed lists the attempts since the owner was last known to be there: a session's
	// visitor, or zero for a sample. A visitor is listed while they are still trying,
	// or any number could try side by side.
	failed []profile.Source

	signIns []uint64 // of the newest proofs that started sessions, in order: a time above a hash
}

// The stored form is this byte, the two lists and the sketches. The first release
// stored only the sketches, whose own first byte is lower.
const listsFollow = 0x80

func (s *screening) bytes() []byte {
	return s.seen.Append(appendList(appendList([]byte{listsFollow}, s.failed), s.signIns))
}

func (s *screening) parse(data []byte) (err error) {
	in := varint.Reader{Rest: data}
	if len(data) > 0 && data[0] == listsFollow {
		in.Take(1)
		s.failed, s.signIns = readList[profile.Source](&in), readList[uint64](&in)
	}
	if s.seen, err = forgery.ParseSeen(in.Rest); in.Failed {
		return errors.New("the record of failed attempts is damaged")
	}
	return err
}

func appendList[T profile.Source | uint64](b []byte, list []T) []byte {
	b = varint.AppendNumbers(b, len(list))
	for _, item := range list {
		b = binary.AppendUvarint(b, uint64(item))
	}
	return b
}

func readList[T profile.Source | uint64](in *varint.Reader) (list []T) {
	for range in.Count() {
		list = append(list, T(in.UpTo(math.MaxUint64)))
	}
	return list
}

// useSignIn reports whether a proof has not started a session before. Only the newest
// are remembered, so one that is older than all of those is refused too.
func (tx *transaction) useSignIn(proof browser.SignIn) bool {
	const remembered, hashBits = 32, 20
	sum := sha256.Sum256([]byte(proof.Content))
	s, id := &tx.screening, uint64(proof.Time.UnixMilli())<<hashBits|binary.LittleEndian.Uint64(sum[:])>>(64-hashBits)
	at, used := slices.BinarySearch(s.signIns, id)
	if used || at == 0 && len(s.signIns) >= remembered {
		return false
	}
	s.signIns = slices.Insert(s.signIns, at, id)
	s.signIns, tx.dirtyScreening = s.signIns[max(len(s.signIns)-remembered, 0):], true
	return true
}

// lockedOut reports whether too many attempts have failed, apart from one visitor's.
func (tx *transaction) lockedOut(visitor profile.Source) bool {
	failures := len(tx.screening.failed)
	if tx.hasFailed(visitor) {
		failures--
	}
	return failures >= decide.Tuning.MaxFailures
}

func (tx *transaction) hasFailed(visitor profile.Source) bool {
	return visitor != 0 && slices.Contains(tx.screening.failed, visitor)
}

// attempt records the outcome of a sample, or that of a visitor so far.
func (tx *transaction) attempt(visitor profile.Source, matched bool) {
	switch s := &tx.screening; {
	case matched:
		tx.resetAttempts()
	case len(s.failed) <= decide.Tuning.MaxFailures && !tx.hasFailed(visitor):
		if s.failed, tx.dirtyScreening = append(s.failed, visitor), true; len(s.failed) > decide.Tuning.MaxFailures {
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
		if s := seen.Find(c.Spec().Unit); s != nil && s != own {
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
	var seen forgery.Seen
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

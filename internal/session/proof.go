package session

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
)

// A proof is a random string that a page sent after all its input so far, and then
// gave to the site. It tells a check which visitor is asking.
type proof struct {
	Hash    []byte
	Visitor int
	Time    time.Time
}

// maxProofs is the most that one visitor can have waiting.
const maxProofs = 16

func hashProof(text string) []byte {
	hash := sha256.Sum256([]byte(text))
	return hash[:16]
}

func (p proof) expired(now time.Time) bool { return now.Sub(p.Time) >= decide.Tuning.ProofLasts }

func (s *Session) addProof(text string, v *Visitor, now time.Time) {
	s.Proofs = append(s.Proofs, proof{hashProof(text), v.Number, now})
	waiting := 0
	for i, p := range slices.Backward(s.Proofs) {
		if p.Visitor == v.Number {
			waiting++
		}
		if p.expired(now) || p.Visitor == v.Number && waiting > maxProofs {
			s.Proofs = slices.Delete(s.Proofs, i, i+1)
		}
	}
}

// Ask returns the query that comes with a proof, or with none if that is nil. The proof
// then works no more. One that is used, stale or not this session's has no visitor.
func (s *Session) Ask(text *string, now time.Time) Query {
	if text == nil {
		return Query{}
	}
	q, hash := Query{HasProof: true}, hashProof(*text)
	if i := slices.IndexFunc(s.Proofs, func(p proof) bool { return bytes.Equal(p.Hash, hash) && !p.expired(now) }); i >= 0 {
		q.Visitor = s.Visitors[s.Proofs[i].Visitor]
		s.Proofs = slices.Delete(s.Proofs, i, i+1)
	}
	return q
}

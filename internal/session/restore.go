package session

import "time"

// ForgetEvidence is for a session that comes back from a backup, of which nobody knows
// what happened next. It loses its trust, its matches and its proofs, and keeps its flags.
// With learn, the profile first gets the input that the trust covered.
func (s *Session) ForgetEvidence(env Env, learn bool) {
	s.Proofs, s.Forced = nil, ""
	for _, v := range s.Visitors {
		env := env.of(v)
		if learn {
			later := env
			later.Now = v.Trust.Evidence().Add(env.Fresh)
			v.expire(later)
		}
		v.StopLearning()
		v.Trust.Vouched, v.Trust.Matched, v.Confirmed, v.Peaks = time.Time{}, time.Time{}, time.Time{}, nil
		v.Judged = true // or Policy.Allow would take the visitor for one who has just arrived
		v.Sequence.Resume()
		for _, t := range v.Tracks {
			t.restart(env)
		}
	}
}

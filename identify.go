package tactus

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/timeline"
)

// An Identification ranks the accounts that typing may belong to.
type Identification struct {
	// Account is the best candidate if it fits, and otherwise empty. It fits if
	// it would pass Verify and its score outweighs the number of accounts.
	Account string `json:"account,omitempty"`

	// Verdict is Match if an account fits, Insufficient if the typing cannot be
	// judged, Learning if no account can be judged against, Mismatch if it is
	// unlike every account, and otherwise Uncertain.
	Verdict Verdict `json:"verdict"`

	// Reasons are the best candidate's, if the verdict is Uncertain.
	Reasons []Reason `json:"reasons"`

	Candidates []Candidate `json:"candidates"`
}

// A Candidate is an account and the evidence for it.
type Candidate struct {
	Account string `json:"account"`

	// Score is the natural log of the likelihood ratio of this account's owner to
	// a random person on a device of their own.
	Score float64 `json:"score"`

	// Verdict is what Verify would say.
	Verdict Verdict `json:"verdict"`
}

// MaxCandidates is the most that Identify returns.
const MaxCandidates = 1000

// Identify returns the top accounts most like typing, best first. The first call
// reads every account's embeddings into memory.
func (e *Engine) Identify(ctx context.Context, typing timeline.Timeline, top int) (Identification, error) {
	return e.identify(ctx, Sample{Typing: typing}, top, false)
}

// IdentifyScreened is [Engine.Identify] for a sample that came over a network,
// whose Account it ignores. An account matches only if [Engine.VerifyScreened]
// would say so, and then remembers the sample. No account counts a failed attempt.
func (e *Engine) IdentifyScreened(ctx context.Context, s Sample, top int) (Identification, error) {
	return e.identify(ctx, s, top, true)
}

func (e *Engine) identify(ctx context.Context, s Sample, top int, screened bool) (Identification, error) {
	if top < 1 || top > MaxCandidates {
		return Identification{}, invalid("the number of candidates must be from 1 to %d, not %d", MaxCandidates, top)
	}
	sample, err := decode(e.accounts.Channels, s)
	if err != nil {
		return Identification{}, err
	}
	found, err := e.accounts.Identify(ctx, sample.Input, top, screened)
	candidates := convert(found.Candidates, func(c account.Candidate) Candidate { return Candidate{c.Account, c.Score, Verdict(c.Verdict)} })
	return Identification{found.Account, Verdict(found.Verdict), newReasons(found.Reasons), candidates}, err
}

package tactus

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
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

// The nearest account is not always the likeliest. So at least shortlist are
// scored by their cached templates, and at least finalists are judged in full.
const shortlist, finalists = 40, 10

// Identify returns the top accounts most like typing, best first. With the
// embedded store, the first call reads every account's embeddings into memory.
func (e *Engine) Identify(ctx context.Context, typing timeline.Timeline, top int) (Identification, error) {
	if top < 1 || top > MaxCandidates {
		return Identification{}, invalid("the number of candidates must be from 1 to %d, not %d", MaxCandidates, top)
	}
	if err := checkTyping(typing); err != nil {
		return Identification{}, err
	}
	found := Identification{Verdict: Insufficient, Candidates: []Candidate{}}
	if _, unusable := decide.Unusable(typing.Unmixed()); unusable {
		return found, nil
	}
	probe := profile.NewProbe(e.model.inner.Model, typing)
	accounts, among, err := e.search.Nearest(ctx, probe.Both, max(top, shortlist))
	if err != nil {
		return Identification{}, err
	}
	results, err := parallel.TryMap(e.likeliest(accounts, probe, max(top, finalists)), func(name string) (Result, error) {
		result, err := e.judge(ctx, name, probe)
		if errors.Is(err, ErrNotFound) {
			return Result{}, nil // erased since the search
		}
		return result, err
	})
	if err != nil {
		return Identification{}, err
	}
	for _, result := range results {
		if score, compared := decide.AgainstCrowd(result); compared {
			found.Candidates = append(found.Candidates, Candidate{result.Account, score, result.Verdict})
		}
	}
	slices.SortStableFunc(found.Candidates, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })

	switch all := found.Candidates; {
	case len(all) == 0:
		found.Verdict = Learning
	case all[0].Verdict == Match && all[0].Score > math.Log(float64(among)):
		found.Verdict, found.Account = Match, all[0].Account
	case slices.ContainsFunc(all, func(c Candidate) bool { return c.Verdict != Mismatch }):
		found.Verdict = Uncertain
	default:
		found.Verdict = Mismatch
	}
	found.Candidates = found.Candidates[:min(top, len(found.Candidates))]
	return found, nil
}

// likeliest returns the names of the top accounts by their cached templates.
// Those that only a profile can score come first, in the order given.
func (e *Engine) likeliest(accounts []store.Account, probe profile.Probe, top int) []string {
	names, scores := make([]string, len(accounts)), make(map[string]float64, len(accounts))
	for i, account := range accounts {
		names[i], scores[account.Name] = account.Name, math.Inf(1)
		if template, ok := e.cachedTemplate(account, probe); ok {
			score, compared := decide.AgainstCrowd(template.JudgeProbe(probe))
			if scores[account.Name] = score; !compared {
				scores[account.Name] = math.Inf(-1)
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return names[:min(top, len(names))]
}

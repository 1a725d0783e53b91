package account

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/store"
)

// An Identification ranks the accounts that a sample may belong to.
type Identification struct {
	decide.Result // of which only the verdict and the reasons are set
	Account       string
	Candidates    []Candidate
}

// A Candidate is an account, its score against the crowd, and what verifying says.
type Candidate struct {
	decide.Result
	Account string
}

// The nearest account is not always the likeliest. So at least shortlist are
// scored by their cached templates, and at least finalists are judged in full.
const shortlist, finalists = 40, 10

// Identify returns the top accounts most like a sample, best first. With screened,
// each account that would match also checks the sample for forgery.
func (s *Service) Identify(ctx context.Context, sample evidence.Sample, top int, screened bool) (found Identification, _ error) {
	probes := profile.Probes(s.Channels, sample)
	query := searchDirection(probes)
	if query == nil {
		return Identification{Result: decide.Abstain(decide.Insufficient)}, nil
	}
	accounts, among, err := s.Search.Nearest(ctx, query, max(top, shortlist))
	if err != nil {
		return found, err
	}
	all, err := parallel.TryMap(s.likeliest(accounts, probes, max(top, finalists)), func(a store.Account) (Candidate, error) {
		t, err := s.latestTemplate(ctx, a, probes)
		if s.Store.SkipDamage(err) != nil && !errors.Is(err, store.ErrNotFound) { // which means erased since the search
			return Candidate{}, err
		}
		weights := t.WeighAll(probes)
		c := Candidate{decide.Fuse(weights...), a.Name}
		if err = nil; screened && c.Verdict == decide.Match {
			judged := c.Result
			err = s.update(ctx, a.Name, func(tx *transaction) error {
				c.Result = tx.overrule(judged, Sample{a.Name, sample})
				return nil
			})
		}
		c.Score = againstCrowd(weights)
		return c, err
	})
	if err != nil {
		return found, err
	}
	all = slices.DeleteFunc(all, func(c Candidate) bool { return math.IsInf(c.Score, -1) })
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })

	switch found.Candidates = all[:min(top, len(all))]; {
	case len(all) == 0:
		found.Verdict = decide.Learning
	case all[0].Verdict == decide.Match && all[0].Score > math.Log(float64(among)):
		found.Verdict, found.Account = decide.Match, all[0].Account
	case slices.ContainsFunc(all, func(c Candidate) bool { return c.Verdict != decide.Mismatch }):
		found.Verdict, found.Reasons = decide.Uncertain, all[0].Reasons
	default:
		found.Verdict = decide.Mismatch
	}
	return found, nil
}

// latestTemplate returns the template of an account that was just read. It reads
// the account again only if it has live sessions, whose input may be missing from it.
func (s *Service) latestTemplate(ctx context.Context, a store.Account, probes []profile.Probe) (profile.Template, error) {
	live := false
	err := s.updateIfUsed(ctx, a.Name, func(tx *transaction) {
		live = len(tx.sessions) > 0
		tx.flush(nil)
	})
	if err == nil && live {
		a, err = s.Store.Get(ctx, a.Name)
	}
	if err != nil {
		return nil, err
	}
	return s.template(a, probes)
}

// searchDirection returns that of the probe with the most input, or nil if none has one.
func searchDirection(probes []profile.Probe) (direction []byte) {
	most := 0
	for _, p := range probes {
		if p.Features != nil && p.Count > most && p.Features.Direction() != nil {
			direction, most = p.Features.Direction(), p.Count
		}
	}
	return direction
}

// againstCrowd is minus infinity if nothing could be compared.
func againstCrowd(weights []decide.Weight) float64 {
	if sum, compared := decide.Sum(weights); compared {
		return sum.AgainstCrowd()
	}
	return math.Inf(-1)
}

// likeliest returns the top accounts by their cached templates. Those that only a
// profile can score come first, in the order given.
func (s *Service) likeliest(accounts []store.Account, probes []profile.Probe, top int) []store.Account {
	scores := make(map[string]float64, len(accounts))
	for _, a := range accounts {
		scores[a.Name] = math.Inf(1)
		if t, ok := s.cachedTemplate(a); ok && t.CanWeigh(probes) {
			scores[a.Name] = againstCrowd(t.WeighAll(probes))
		}
	}
	slices.SortStableFunc(accounts, func(a, b store.Account) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return accounts[:min(top, len(accounts))]
}

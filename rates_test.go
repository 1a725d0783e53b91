package tactus_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

// An attempt is some input offered to an account, by its owner or not.
type attempt struct {
	tactus.Sample
	genuine bool
	result  tactus.Result
}

type attempts []attempt

// crossed offers each probe to its own account, and to those of some other probes.
func crossed(probes []tactus.Sample, others int) (all attempts) {
	var accounts []string
	for _, p := range probes {
		accounts = append(accounts, p.Account)
	}
	accounts = slices.Compact(accounts)
	others = min(others, len(accounts)-1)
	for i, p := range probes {
		own := slices.Index(accounts, p.Account)
		all = append(all, attempt{Sample: p, genuine: true})
		for k := range others {
			p.Account = accounts[(own+1+(i*others+k)%(len(accounts)-1))%len(accounts)]
			all = append(all, attempt{Sample: p})
		}
	}
	return all
}

// secondHalf returns the probes of every second account. Settings are chosen on the others.
func secondHalf(probes []tactus.Sample) (half []tactus.Sample) {
	account := 0
	for i, p := range probes {
		if i > 0 && p.Account != probes[i-1].Account {
			account++
		}
		if account%2 == 1 {
			half = append(half, p)
		}
	}
	return half
}

func (as attempts) judged(t *testing.T, judge func(tactus.Sample) (tactus.Result, error)) attempts {
	return must.Have(parallel.TryMap(as, func(a attempt) (_ attempt, err error) {
		a.result, err = judge(a.Sample)
		return a, err
	}))(t)
}

func (as attempts) verified(t *testing.T, engine *tactus.Engine) attempts {
	return as.judged(t, func(s tactus.Sample) (tactus.Result, error) { return engine.VerifySample(t.Context(), s) })
}

// rates are shares of attempts, with one threshold for everyone.
type rates struct {
	owners, strangers                 int
	eer, auc                          float64
	ownersMatch, ownersMismatch       float64
	strangersMatch, strangersMismatch float64
}

func (r rates) String() string {
	return fmt.Sprintf("EER %.1f%%, AUC %.3f; of %d owners %.1f%% match and %.1f%% mismatch; of %d strangers %.2f%% and %.1f%%", 100*r.eer, r.auc,
		r.owners, 100*r.ownersMatch, 100*r.ownersMismatch, r.strangers, 100*r.strangersMatch, 100*r.strangersMismatch)
}

func (as attempts) rates() rates {
	scores, verdicts := map[bool][]float64{}, map[bool]map[tactus.Verdict]float64{true: {}, false: {}}
	for _, a := range as {
		scores[a.genuine] = append(scores[a.genuine], a.result.Score)
		verdicts[a.genuine][a.result.Verdict]++
	}
	owners, strangers := scores[true], scores[false]
	n, m := float64(len(owners)), float64(len(strangers))
	r := rates{
		owners: len(owners), strangers: len(strangers), eer: 1,
		ownersMatch: verdicts[true][tactus.Match] / n, ownersMismatch: verdicts[true][tactus.Mismatch] / n,
		strangersMatch: verdicts[false][tactus.Match] / m, strangersMismatch: verdicts[false][tactus.Mismatch] / m,
	}
	slices.Sort(owners)
	for rejected, threshold := range owners {
		var above, tied float64
		for _, score := range strangers {
			if score > threshold {
				above++
			} else if score == threshold {
				tied++
			}
		}
		r.eer, r.auc = min(r.eer, max(float64(rejected)/n, (above+tied)/m)), r.auc+(m-above-tied/2)/m/n
	}
	return r
}

// live plays each attempt as an untrusted session that types and then points, and takes its
// last verdict. The owner signs in before each, so that no account is locked, and owners go
// last, so that what their matches add to a profile does not meet the strangers.
func (as attempts) live(t *testing.T, engine *tactus.Engine) (played attempts) {
	for _, genuine := range []bool{false, true} {
		for _, a := range as {
			if a.genuine != genuine {
				continue
			}
			s := &site{Engine: engine, t: t, account: a.Account}
			s.visit(true).end()
			v := s.visit(false).addFromNewPage(tactus.Batch{Keys: slices.Concat(a.Typing.Segments...), Input: a.Input})
			a.result = v.state().Result
			v.end()
			played = append(played, a)
		}
	}
	return played
}

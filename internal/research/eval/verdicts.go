package eval

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/model"
)

// Verdicts holds how often verify gives each answer, at its shipped thresholds.
type Verdicts struct {
	Cohort
	Owners    Shares `json:"owners"`
	Strangers Shares `json:"strangers"`
	scored
}

// Shares are fractions of a number of comparisons.
type Shares struct {
	Comparisons int     `json:"comparisons"`
	Match       float64 `json:"match"`
	Uncertain   float64 `json:"uncertain"`
	Mismatch    float64 `json:"mismatch"`
	Abstained   float64 `json:"abstained"`   // insufficient or learning
	SameDevice  float64 `json:"same_device"` // the device's own verdict is a match
}

// answer is the part of a result that is counted.
type answer struct{ overall, device decide.Verdict }

// Verdicts judges each probe against its own profile and against others'.
func (c Cohort) Verdicts(ctx context.Context, m *model.Model, progress Progress) (Verdicts, error) {
	all, templates, err := c.templates(m)
	if err != nil {
		return Verdicts{}, err
	}
	own := make([]answer, c.Subjects)
	others, err := ForEach(ctx, c.Subjects, progress, func(i int) map[answer]int {
		probes := profile.Probes(all, keystrokes.Split(c.trials[i].Probe))
		against := func(j int) answer {
			result := templates[j].Judge(probes)
			return answer{result.Verdict, result.Device.Verdict}
		}
		own[i] = against(i)
		counts := map[answer]int{}
		for _, j := range strangers(i, c.Subjects) {
			counts[against(j)]++
		}
		return counts
	})
	if err != nil {
		return Verdicts{}, err
	}

	owners, impostors := map[answer]int{}, map[answer]int{}
	for i, counts := range others {
		owners[own[i]]++
		for a, n := range counts {
			impostors[a] += n
		}
	}
	scores := c.sampledScores([]string{"score", "match", "mismatch"}, func(i int) func(_, j int) []float32 {
		probes := profile.Probes(all, keystrokes.Split(c.trials[i].Probe))
		return func(_, j int) []float32 {
			r := templates[j].Judge(probes)
			return []float32{float32(r.Score), oneIf(r.Verdict == decide.Match), oneIf(r.Verdict == decide.Mismatch)}
		}
	})
	return Verdicts{c, sharesOf(owners), sharesOf(impostors), scored{scores}}, nil
}

func (c Cohort) templates(m *model.Model) (evidence.Channels, []profile.Template, error) {
	all, err := channels.New(channels.Models{Nets: m})
	if err != nil {
		return nil, nil, err
	}
	return all, parallel.Map(c.trials, func(t Trial) profile.Template { return profile.TemplateOf(all, keystrokes.Split(t.Enrolled)) }), nil
}

func sharesOf(counts map[answer]int) Shares {
	total, sameDevice, overall := 0, 0, map[decide.Verdict]int{}
	for a, n := range counts {
		total += n
		overall[a.overall] += n
		if a.device == decide.Match {
			sameDevice += n
		}
	}
	share := func(n int) float64 { return float64(n) / float64(total) }
	return Shares{
		Comparisons: total,
		Match:       share(overall[decide.Match]),
		Uncertain:   share(overall[decide.Uncertain]),
		Mismatch:    share(overall[decide.Mismatch]),
		Abstained:   share(overall[decide.Insufficient] + overall[decide.Learning]),
		SameDevice:  share(sameDevice),
	}
}

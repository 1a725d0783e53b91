package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/table"
)

// Pointer holds the error rates of recognising subjects by their mouse.
type Pointer struct {
	Subjects int `json:"subjects"`
	Skipped  int `json:"skipped"` // for too few events
	Probes   int `json:"probes"`
	Folds    int `json:"folds"`
	Gallery  int `json:"gallery"` // the most profiles that a probe is scored against
	Figures
}

const pointerFolds, probeEvents = 5, 600

// A pointerTrial is a subject's first two sessions, as the service's channel sees them.
type pointerTrial struct {
	enrolled         evidence.Reference
	probes, examples []evidence.Features // Examples are for fitting, in the other folds.
}

func newPointerTrial(sessions []table.Sample) pointerTrial {
	c := pointer.New()
	first, second := pointer.FromEvents(sessions[0].Pointer), pointer.FromEvents(sessions[1].Pointer)
	t := pointerTrial{enrolled: c.Reference(pointer.Name, first)}
	for end := probeEvents; end <= len(sessions[1].Pointer); end += probeEvents {
		t.probes = append(t.probes, c.Features(pointer.Name, pointer.FromEvents(sessions[1].Pointer[end-probeEvents:end])))
	}
	both, length := first.Join(second), c.Spec().Fitting.Example
	for start := 0; start == 0 || start+length <= both.Len(); start += length / 4 {
		t.examples = append(t.examples, c.Features(pointer.Name, both.Slice(start, start+length)))
	}
	return t
}

// MeasurePointer enrols each subject's first session and cuts their second into
// probes. Each probe is scored against the profiles of its own fold, by a model
// fitted on the other folds, and one threshold serves for all.
func MeasurePointer(ctx context.Context, samples []table.Sample, progress Progress) (Pointer, error) {
	groups := table.BySubject(samples)
	subjects := len(groups)
	groups = slices.DeleteFunc(groups, func(sessions []table.Sample) bool {
		return len(sessions) < 2 || min(len(sessions[0].Pointer), len(sessions[1].Pointer)) < probeEvents
	})
	if len(groups) < 2*pointerFolds {
		return Pointer{}, fmt.Errorf("it takes %d subjects with %d pointer events in each of their first two sessions, and %d of the %d have that",
			2*pointerFolds, probeEvents, len(groups), subjects)
	}
	const stages = 2 // features, and then the folds
	trials, err := ForEach(ctx, len(groups), progress.Stage(0, stages), func(i int) pointerTrial { return newPointerTrial(groups[i]) })
	if err != nil {
		return Pointer{}, err
	}
	var errs [pointerFolds]error
	folds, err := ForEach(ctx, pointerFolds, progress.Stage(1, stages), func(fold int) (probes []pointerProbe) {
		probes, errs[fold] = scoreFold(trials, fold)
		return probes
	})
	if err = cmp.Or(err, cmp.Or(errs[:]...)); err != nil {
		return Pointer{}, err
	}

	probes := slices.Concat(folds...)
	report := Pointer{Subjects: len(trials), Skipped: subjects - len(trials), Probes: len(probes), Folds: pointerFolds, Gallery: len(probes[0].profiles)}
	report.Figures, err = measurePointerProbes(ctx, probes, len(trials))
	return report, err
}

func measurePointerProbes(ctx context.Context, probes []pointerProbe, subjects int) (figures Figures, err error) {
	for _, kind := range Kinds {
		attempts := parallel.Map(probes, func(p pointerProbe) attempt {
			a := attempt{profiles: p.profiles}
			for _, s := range p.scores {
				a.scores = append(a.scores, float32([...]float64{Person: s.Person, Device: s.Device, Both: (s.Person + s.Device) / 2}[kind]))
			}
			return a
		})
		if *figures.Of(kind), figures.Curves[kind], err = measureAttempts(ctx, attempts, subjects); err != nil {
			return Figures{}, err
		}
	}
	return figures, nil
}

// A pointerProbe has a score against each of some profiles, its own first.
type pointerProbe struct {
	profiles []int
	scores   []evidence.Similarity
}

func scoreFold(trials []pointerTrial, fold int) ([]pointerProbe, error) {
	var (
		others  [][]evidence.Features
		members []int
	)
	for i, t := range trials {
		if i%pointerFolds == fold {
			members = append(members, i)
		} else {
			others = append(others, t.examples)
		}
	}
	populations, err := pointer.New().Spec().Fitting.Estimate(others)
	if err != nil {
		return nil, err
	}
	enrolled := map[int]func(evidence.Features) evidence.Similarity{}
	for _, i := range members {
		enrolled[i] = populations[0].Against(trials[i].enrolled)
	}

	var probes []pointerProbe
	for place, subject := range members {
		profiles := []int{subject}
		for _, other := range strangers(place, len(members)) {
			profiles = append(profiles, members[other])
		}
		for _, probe := range trials[subject].probes {
			p := pointerProbe{profiles: profiles}
			for _, i := range profiles {
				p.scores = append(p.scores, enrolled[i](probe))
			}
			probes = append(probes, p)
		}
	}
	return probes, nil
}

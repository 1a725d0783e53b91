package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/pointer"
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

const pointerFolds = 5

// A pointerTrial is the crops of a subject's first two sessions.
type pointerTrial struct{ enrolled, later []pointer.Crop }

// MeasurePointer enrols each subject's first session and cuts their second into
// probes. Each probe is scored against the profiles of its own fold, by a model
// fitted on the other folds, and one threshold serves for all.
func MeasurePointer(ctx context.Context, samples []table.Sample, progress Progress) (Pointer, error) {
	groups := table.BySubject(samples)
	subjects := len(groups)
	groups = slices.DeleteFunc(groups, func(sessions []table.Sample) bool {
		return len(sessions) < 2 || min(len(sessions[0].Pointer), len(sessions[1].Pointer)) < pointer.CropEvents
	})
	if len(groups) < 2*pointerFolds {
		return Pointer{}, fmt.Errorf("it takes %d subjects with %d pointer events in each of their first two sessions, and %d of the %d have that",
			2*pointerFolds, pointer.CropEvents, len(groups), subjects)
	}
	const stages = 2 // features, and then the folds
	trials, err := ForEach(ctx, len(groups), progress.Stage(0, stages), func(i int) pointerTrial {
		return pointerTrial{pointer.Crops(groups[i][0].Pointer), pointer.Crops(groups[i][1].Pointer)}
	})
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
				a.scores = append(a.scores, float32([...]float64{Person: s.Person, Device: s.Device, Both: s.Both}[kind]))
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
	scores   []model.Similarity
}

func scoreFold(trials []pointerTrial, fold int) ([]pointerProbe, error) {
	var (
		others  [][]pointer.Crop
		members []int
	)
	for i, t := range trials {
		if i%pointerFolds == fold {
			members = append(members, i)
		} else {
			others = append(others, slices.Concat(t.enrolled, t.later))
		}
	}
	m, err := pointer.Fit(others)
	if err != nil {
		return nil, err
	}
	enrolled := map[int]model.Embedding{}
	for _, i := range members {
		enrolled[i] = m.Embed(trials[i].enrolled...)
	}

	var probes []pointerProbe
	for place, subject := range members {
		profiles := []int{subject}
		for _, other := range strangers(place, len(members)) {
			profiles = append(profiles, members[other])
		}
		for crops := range slices.Chunk(trials[subject].later, pointer.Overlap) {
			probe, p := m.Embed(crops[0]), pointerProbe{profiles: profiles}
			for _, i := range profiles {
				p.scores = append(p.scores, probe.Similarity(enrolled[i]))
			}
			probes = append(probes, p)
		}
	}
	return probes, nil
}

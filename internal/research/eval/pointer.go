package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/table"
)

// Pointer holds the error rates of recognising subjects by their mouse.
type Pointer struct {
	Subjects int `json:"subjects"`
	Skipped  int `json:"skipped"` // for too few events
	Probes   int `json:"probes"`
	Folds    int `json:"folds"`   // always 1
	Gallery  int `json:"gallery"` // the most profiles that a probe is scored against
	Figures
	scored
}

// Size returns the number of subjects.
func (p Pointer) Size() int { return p.Subjects }

const probeEvents = 600

// A pointerSubject has a profile of their first session, and probes from their second.
type pointerSubject struct {
	name     string
	kept     evidence.Input
	template profile.Template
	probes   []profile.Probe
}

// newPointerSubject gives no probes to a subject who has too little usable input.
func newPointerSubject(c evidence.Channel, sessions []table.Sample) (s pointerSubject) {
	first := pointer.FromEvents(sessions[0].Pointer)
	if _, unusable := c.Mode(first); len(sessions) < 2 || first.Len() < fit.Needs(c.Spec()) || unusable != "" {
		return s
	}
	var p profile.Profile
	s.name = sessions[0].Subject
	s.kept, s.template = p.Learn(c, first, time.Time{}).Vouched(), p.Template()
	for events := range slices.Chunk(sessions[1].Pointer, probeEvents) {
		if len(events) == probeEvents {
			s.probes = append(s.probes, profile.NewProbe(c, pointer.FromEvents(events)))
		}
	}
	return s
}

// MeasurePointer does what the service would: it enrols each subject's first session,
// fits the channel to those, and judges pieces of each second session. One threshold
// serves for all.
func MeasurePointer(ctx context.Context, samples []table.Sample, progress Progress) (Pointer, error) {
	const stages = 2 // features, and then the scores
	c, groups := pointer.New(), table.BySubject(samples)
	subjects, err := ForEach(ctx, len(groups), progress.Stage(0, stages), func(i int) pointerSubject { return newPointerSubject(c, groups[i]) })
	if err != nil {
		return Pointer{}, err
	}
	subjects = slices.DeleteFunc(subjects, func(s pointerSubject) bool { return s.probes == nil })
	if len(subjects) < fit.MinAccounts {
		return Pointer{}, fmt.Errorf("it takes %d subjects with %d pointer events in their first session and %d in their second, and %d of the %d have that",
			fit.MinAccounts, fit.Needs(c.Spec()), probeEvents, len(subjects), len(groups))
	}
	var enrolled []evidence.Input
	for _, s := range subjects[:min(len(subjects), fit.MaxAccounts)] {
		enrolled = append(enrolled, s.kept)
	}
	outcome, err := fit.Run(ctx, c, pointer.Name, enrolled, nil)
	if err != nil {
		return Pointer{}, err
	}
	c.Spec().Fitting.InUse.Store(outcome.Fit)

	bySubject, err := ForEach(ctx, len(subjects), progress.Stage(1, stages), func(i int) [len(Kinds)][]attempt { return scorePointer(subjects, i) })
	if err != nil {
		return Pointer{}, err
	}
	report := Pointer{Subjects: len(subjects), Skipped: len(groups) - len(subjects), Folds: 1}
	var names []string
	for _, s := range subjects {
		names = append(names, s.name)
	}
	var byKind [][]attempt
	for _, kind := range Kinds {
		var attempts []attempt
		for _, s := range bySubject {
			attempts = append(attempts, s[kind]...)
		}
		byKind = append(byKind, attempts)
		report.Probes, report.Gallery = len(attempts), len(attempts[0].profiles)
		if *report.Of(kind), report.Curves[kind], err = measureAttempts(ctx, attempts, len(subjects)); err != nil {
			return Pointer{}, err
		}
	}
	report.scores = scoresOf(names, kindNames[:], byKind...)
	return report, nil
}

// scorePointer returns the attempts of one subject's probes, by kind.
func scorePointer(subjects []pointerSubject, visitor int) (attempts [len(Kinds)][]attempt) {
	profiles := append([]int{visitor}, strangers(visitor, len(subjects))...)
	for _, probe := range subjects[visitor].probes {
		var scores [len(Kinds)][]float32
		for _, owner := range profiles {
			r := decide.Fuse(subjects[owner].template.Weigh(probe))
			for kind, score := range [...]float64{Person: r.Person.Score, Device: r.Device.Score, Both: r.Score} {
				scores[kind] = append(scores[kind], float32(score))
			}
		}
		for kind := range scores {
			attempts[kind] = append(attempts[kind], attempt{profiles: profiles, scores: scores[kind]})
		}
	}
	return attempts
}

// Package eval measures a model on recorded typing: how well its embeddings
// tell subjects apart, and how often its verdicts are right.
package eval

import (
	"fmt"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

// A Split says which of a subject's keystrokes enrol, and which are judged.
type Split struct {
	Enroll int       `json:"enroll"`
	Probe  int       `json:"probe"`
	From   ProbeFrom `json:"probe_from"`
}

// ProbeFrom says where the probe lies. The first keystrokes always enrol.
type ProbeFrom string

// The places that a probe can come from.
const (
	Next    ProbeFrom = "next"    // right after those enrolled
	End     ProbeFrom = "end"     // the end of the same session
	Session ProbeFrom = "session" // the start of the next session
)

// A Progress is told how much of a measurement is done, one call at a time.
type Progress func(done, total int)

// Stage returns the progress of one of some equal stages, numbered from zero.
func (p Progress) Stage(stage, stages int) Progress {
	const steps = 1000
	return func(done, total int) { p(stage*steps+done*steps/total, stages*steps) }
}

// A Cohort is the subjects who have enough typing for a split.
type Cohort struct {
	Split
	Subjects int `json:"subjects"`
	Skipped  int `json:"skipped"` // for too little typing

	trials     []Trial
	disposable bool
}

// A Trial is the typing of one subject that enrols, and the typing that is judged.
type Trial struct{ Enrolled, Probe timeline.Timeline }

// Trial returns the typing of a subject, numbered from zero.
func (c Cohort) Trial(subject int) Trial { return c.trials[subject] }

// Disposable returns a cohort for one last measurement, which may let go of
// each subject's typing once it is done with it.
func (c Cohort) Disposable() Cohort {
	c.disposable = true
	return c
}

// NewCohort splits each subject's earliest session that is long enough.
func NewCohort(samples []table.Sample, split Split) (Cohort, error) {
	if min(split.Enroll, split.Probe) < model.MinKeystrokes {
		return Cohort{}, fmt.Errorf("enrolment and probe need at least %d keystrokes each", model.MinKeystrokes)
	}
	c := Cohort{Split: split}
	for _, sessions := range table.BySubject(samples) {
		if t, ok := split.apply(sessions); ok {
			c.trials = append(c.trials, t)
		} else {
			c.Skipped++
		}
	}
	if c.Subjects = len(c.trials); c.Subjects < 2 {
		return Cohort{}, fmt.Errorf("it takes two subjects with %s, and %d of the %d have that", split.need(), c.Subjects, c.Subjects+c.Skipped)
	}
	return c, nil
}

func (s Split) need() string {
	if s.From == Session {
		return fmt.Sprintf("%d keystrokes in one session and %d in the next", s.Enroll, s.Probe)
	}
	return fmt.Sprintf("%d and then %d more keystrokes in one session", s.Enroll, s.Probe)
}

func (s Split) apply(sessions []table.Sample) (Trial, bool) {
	for i, session := range sessions {
		typing := session.Timeline
		rest := typing.Slice(s.Enroll, typing.Len())
		switch {
		case s.From == End:
			rest = rest.Tail(s.Probe)
		case s.From == Session && i+1 < len(sessions):
			rest = sessions[i+1].Timeline
		case s.From == Session:
			return Trial{}, false
		}
		if typing.Len() >= s.Enroll && rest.Len() >= s.Probe {
			return Trial{typing.Head(s.Enroll), rest.Head(s.Probe)}, true
		}
	}
	return Trial{}, false
}

// maxStrangers bounds the work of judging each subject against other profiles.
const maxStrangers = 200

// strangers returns a seeded sample of the subjects other than one, or all of
// them if they are few.
func strangers(subject, subjects int) []int {
	others := subjects - 1
	picks := make([]int, min(others, maxStrangers))
	offset := rand.New(rand.NewPCG(1, uint64(subject))).IntN(others)
	for i := range picks {
		picks[i] = (subject + 1 + (offset+i*others/len(picks))%others) % subjects
	}
	return picks
}

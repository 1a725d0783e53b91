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
	names      []string // of the subjects
	disposable bool
	baseline   bool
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

// WithBaseline returns a cohort whose error rates include a classic method's.
func (c Cohort) WithBaseline() Cohort {
	c.baseline = true
	return c
}

// Size returns the number of subjects.
func (c Cohort) Size() int { return c.Subjects }

// NewCohort splits each subject's earliest session that is long enough.
func NewCohort(samples []table.Sample, split Split) (Cohort, error) {
	if err := split.Check(); err != nil {
		return Cohort{}, err
	}
	c := Cohort{Split: split}
	for _, sessions := range table.BySubject(samples) {
		if enrolled, probe, ok := split.Cut(sessions); ok {
			c.trials, c.names = append(c.trials, Trial{enrolled.Timeline, probe.Timeline}), append(c.names, enrolled.Subject)
		} else {
			c.Skipped++
		}
	}
	if c.Subjects = len(c.trials); c.Subjects < 2 {
		return Cohort{}, fmt.Errorf("it takes two subjects with %s, and %d of the %d have that", split.Need(), c.Subjects, c.Subjects+c.Skipped)
	}
	return c, nil
}

// Check refuses lengths that are too short to embed.
func (s Split) Check() error {
	if min(s.Enroll, s.Probe) < model.MinKeystrokes {
		return fmt.Errorf("enrolment and probe need at least %d keystrokes each", model.MinKeystrokes)
	}
	return nil
}

// Need says in words what a subject must have.
func (s Split) Need() string {
	if s.From == Session {
		return fmt.Sprintf("%d keystrokes in one session and %d in the next", s.Enroll, s.Probe)
	}
	return fmt.Sprintf("%d and then %d more keystrokes in one session", s.Enroll, s.Probe)
}

// A Stretch is some of a sample's keystrokes, from the one numbered From.
type Stretch struct {
	table.Sample
	From int
}

// StretchOf returns n keystrokes of a sample.
func StretchOf(s table.Sample, from, n int) Stretch {
	return Stretch{table.Sample{Subject: s.Subject, Session: s.Session, Labels: s.Labels, Timeline: s.Timeline.Slice(from, from+n)}, from}
}

// Cut splits the earliest of a subject's sessions that is long enough, if any is.
func (s Split) Cut(sessions []table.Sample) (enrolled, probe Stretch, ok bool) {
	for i, session := range sessions {
		later, from := session, s.Enroll
		switch {
		case s.From == End:
			from = max(from, session.Timeline.Len()-s.Probe)
		case s.From == Session && i+1 < len(sessions):
			later, from = sessions[i+1], 0
		case s.From == Session:
			continue
		}
		if session.Timeline.Len() >= s.Enroll && later.Timeline.Len()-from >= s.Probe {
			return StretchOf(session, 0, s.Enroll), StretchOf(later, from, s.Probe), true
		}
	}
	return enrolled, probe, false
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

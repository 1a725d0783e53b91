package eval

import (
	"context"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/report"
)

// Deadlines are the numbers of keystrokes by which sessions are counted.
var Deadlines = []int{50, 100, 200, 300}

// Takeover holds how untrusted live sessions fare, at the shipped thresholds.
type Takeover struct {
	Cohort
	OwnersAlarmed    float64         `json:"owners_alarmed"`    // who ever reach a mismatch
	StrangersAllowed float64         `json:"strangers_allowed"` // who ever reach a match
	CaughtBy         map[int]float64 `json:"caught_by"`         // strangers who have mismatched, by each deadline within the probe
	OwnersAllowedBy  map[int]float64 `json:"owners_allowed_by"` // owners who have matched

	// Owners and Strangers are the shares alarmed, by keystrokes typed.
	Owners    report.Series `json:"-"`
	Strangers report.Series `json:"-"`
	scored
}

// Takeover plays each probe as a live session, against its own profile and
// against others'.
func (c Cohort) Takeover(ctx context.Context, m *model.Model, progress Progress) (Takeover, error) {
	channels, templates, err := c.templates(m)
	if err != nil {
		return Takeover{}, err
	}
	var owners, impostors outcomes
	sessions, err := ForEach(ctx, c.Subjects, progress, func(i int) (o outcomes) {
		windows := liveWindows(channels, keystrokes.Split(c.trials[i].Probe.Unmixed()))
		for _, j := range slices.Insert(strangers(i, c.Subjects), 0, i) {
			match, mismatch := play(templates[j], windows)
			o.add([]int{match}, []int{mismatch})
		}
		return o
	})
	if err != nil {
		return Takeover{}, err
	}
	for _, o := range sessions {
		owners.add(o.matches[:1], o.mismatches[:1])
		impostors.add(o.matches[1:], o.mismatches[1:])
	}

	result := Takeover{
		Cohort: c, OwnersAlarmed: shareBy(owners.mismatches, c.Probe), StrangersAllowed: shareBy(impostors.matches, c.Probe),
		CaughtBy: map[int]float64{}, OwnersAllowedBy: map[int]float64{},
		Owners: trace(owners.mismatches, c.Probe), Strangers: trace(impostors.mismatches, min(c.Probe, slices.Max(Deadlines))),
	}
	result.scores = c.sampledScores([]string{"first_match", "first_mismatch"}, func(i int) func(turn, _ int) []float32 {
		return func(turn, _ int) []float32 {
			return []float32{float32(sessions[i].matches[turn]), float32(sessions[i].mismatches[turn])}
		}
	})
	for _, deadline := range Deadlines {
		if deadline <= c.Probe {
			result.CaughtBy[deadline], result.OwnersAllowedBy[deadline] = shareBy(impostors.mismatches, deadline), shareBy(owners.matches, deadline)
		}
	}
	return result, nil
}

// outcomes hold the positions of each session's first match and first mismatch,
// where zero is none.
type outcomes struct{ matches, mismatches []int }

func (o *outcomes) add(matches, mismatches []int) {
	o.matches, o.mismatches = append(o.matches, matches...), append(o.mismatches, mismatches...)
}

// shareBy returns the share of positions that are from 1 to a deadline.
func shareBy(positions []int, deadline int) float64 {
	reached := 0
	for _, at := range positions {
		if at > 0 && at <= deadline {
			reached++
		}
	}
	return float64(reached) / float64(len(positions))
}

func trace(positions []int, deadline int) (line report.Series) {
	for _, at := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(positions, []int{0, deadline})))) {
		if at <= deadline {
			line.Add(float64(at), shareBy(positions, at-1))
			line.Add(float64(at), shareBy(positions, at))
		}
	}
	return line
}

// A liveWindow is what a session judges at one position. Long may be empty.
type liveWindow struct {
	position    int
	short, long profile.Probe
}

// liveWindows prepares a sample of one channel once, however many profiles it meets.
func liveWindows(channels evidence.Channels, sample evidence.Sample) (windows []liveWindow) {
	for c, in := range channels.In(sample) {
		for at := c.Spec().Stride; at <= in.Len(); at += c.Spec().Stride {
			short, long := c.Spec().At(at)
			windows = append(windows, liveWindow{at, profile.NewProbe(c, in.Slice(at-short, at)), profile.NewProbe(c, in.Slice(at-long, at))})
		}
	}
	return windows
}

// play stops at the first mismatch, which stands for the rest of a session.
func play(template profile.Template, windows []liveWindow) (firstMatch, firstMismatch int) {
	var sequence decide.Sequence
	short, long := make([]decide.Weight, 1), make([]decide.Weight, 1)
	for _, w := range windows {
		if short[0] = template.Weigh(w.short); w.long.Count > 0 {
			long[0] = template.Weigh(w.long)
		}
		switch verdict := sequence.Step(short, long).Verdict; {
		case verdict == decide.Mismatch:
			return firstMatch, w.position
		case verdict == decide.Match && firstMatch == 0:
			firstMatch = w.position
		}
	}
	return firstMatch, 0
}

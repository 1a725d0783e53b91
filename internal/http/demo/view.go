package demo

import (
	"context"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A stage is how far a visitor has come.
type stage int

const (
	welcome stage = iota
	enrolling
	checking // until their own typing has matched
	handingOver
	mismatched
)

// A view is all that the page shows.
type view struct {
	Stage  stage
	Notice string
	Token  string // for the collector, unless the typists are simulated
	State  tactus.SessionState

	Simulated, Playing, HandedOver bool
	Learnt, EnrollKeys             int
	NoHolds                        bool

	Evidence, Keys, Holds, Gaps ui.Chart
	Spectrum                    spectrum
}

const evidenceSpan = ownerKeys + strangerKeys + batchKeys

func emptyView(notice string) view {
	shown := view{Notice: notice, EnrollKeys: enrollKeys, Evidence: ui.Evidence(nil, evidenceSpan, 0)}
	shown.Spectrum = spectrumOf(timeline.Timeline{})
	shown.draw(simulate.Population{}.Session(0, 0, 60), timeline.Timeline{}, timeline.Timeline{})
	return shown
}

func (v *visitor) view(ctx context.Context) (view, error) {
	state, windows, err := v.engine.SessionHistory(ctx, v.session.ID)
	if err != nil {
		return view{}, err
	}
	shown := view{State: state, Simulated: v.simulated, Playing: len(v.script) > 0, HandedOver: v.handover > 0, EnrollKeys: enrollKeys, Learnt: enrollKeys}
	if !v.simulated {
		shown.Token = v.session.Token
	}
	enrollment, latest := v.enrollment, v.typing.Tail(min(state.Keystrokes, 100))
	switch {
	case !v.enrolled:
		shown.Stage, shown.Learnt = enrolling, min(state.Keystrokes, enrollKeys)
		enrollment, latest, windows = v.typing, timeline.Timeline{}, nil
		if state.Trusted && !slices.Contains(state.Reasons, tactus.TimerTooCoarse) {
			// The engine already judges the later keystrokes of an enrolment, which would confuse the visitor.
			shown.State.Verdict = tactus.Learning
		}
	case state.Verdict == tactus.Mismatch:
		shown.Stage = mismatched
	case !slices.ContainsFunc(windows, func(w tactus.Window) bool { return w.Verdict == tactus.Match }), v.simulated && v.handover == 0:
		shown.Stage = checking
	default:
		shown.Stage = handingOver
	}
	shown.Evidence = ui.Evidence(windows, evidenceSpan, v.handover)
	shown.Spectrum = v.findClocks()
	shown.draw(v.typing, enrollment, latest)
	return shown, nil
}

func (shown *view) draw(typing, enrollment, latest timeline.Timeline) {
	shown.NoHolds = typing.Len() > 0 && !typing.HasHolds()
	shown.Keys = keysChart(typing)
	shown.Holds = histogramChart("held down", 240, holds(enrollment), holds(latest))
	shown.Gaps = histogramChart("from one key to the next", 600, gaps(enrollment), gaps(latest))
}

// NeedsChallenge reports whether a site would have reason to challenge the typist.
func (shown view) NeedsChallenge() bool {
	const patience = 150 // keystrokes
	return shown.State.Verdict == tactus.Mismatch || shown.Stage == checking && !shown.State.Trusted && shown.State.Keystrokes >= patience
}

// A step is one entry in the page's list of what to do.
type step struct {
	Name          string
	Done, Current bool
}

// Steps is for the template.
func (shown view) Steps() []step {
	names := []string{"Enrol", "See it match", "Hand over"}
	steps := make([]step, len(names))
	for i, name := range names {
		at := enrolling + stage(i)
		steps[i] = step{name, shown.Stage > at, shown.Stage == at}
	}
	return steps
}

func (s stage) String() string {
	return [...]string{"welcome", "teaching", "checking", "handing-over", "mismatched"}[s]
}

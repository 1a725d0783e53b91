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
	teaching
	checking // until their own typing has matched
	handingOver
	turned
)

// A view is all that the page shows.
type view struct {
	Stage  stage
	Notice string
	Token  string // for the collector, unless the typists are simulated
	State  tactus.SessionState

	Simulated, Playing, HandedOver bool
	Learnt, Lesson                 int
	NoHolds                        bool

	Evidence, Keys, Holds, Gaps ui.Chart
	Spectrum                    spectrum
}

const evidenceSpan = ownerKeys + strangerKeys + cueKeys

func emptyView(notice string) view {
	shown := view{Notice: notice, Lesson: lessonKeys, Evidence: ui.Evidence(nil, evidenceSpan, 0)}
	shown.Spectrum = spectrumOf(timeline.Timeline{})
	shown.draw(simulate.Population{}.Session(0, 0, 60), timeline.Timeline{}, timeline.Timeline{})
	return shown
}

func (v *visitor) view(ctx context.Context) (view, error) {
	state, looks, err := v.engine.SessionHistory(ctx, v.session.ID)
	if err != nil {
		return view{}, err
	}
	shown := view{State: state, Simulated: v.simulated, Playing: len(v.script) > 0, HandedOver: v.handover > 0, Lesson: lessonKeys, Learnt: lessonKeys}
	if !v.simulated {
		shown.Token = v.session.Token
	}
	lesson, latest := v.lesson, v.typing.Tail(min(state.Keystrokes, 100))
	switch {
	case !v.taught:
		shown.Stage, shown.Learnt = teaching, min(state.Keystrokes, lessonKeys)
		lesson, latest, looks = v.typing, timeline.Timeline{}, nil
		if state.Trusted && !slices.Contains(state.Reasons, tactus.TimerTooCoarse) {
			// The lesson's second half is judged against its first, but the test is yet to come.
			shown.State.Verdict = tactus.Learning
		}
	case !slices.ContainsFunc(looks, func(l tactus.Look) bool { return l.Verdict == tactus.Match }), v.simulated && v.handover == 0:
		shown.Stage = checking
	case state.Verdict == tactus.Mismatch:
		shown.Stage = turned
	default:
		shown.Stage = handingOver
	}
	shown.Evidence = ui.Evidence(looks, evidenceSpan, v.handover)
	shown.Spectrum = v.findClocks()
	shown.draw(v.typing, lesson, latest)
	return shown, nil
}

func (shown *view) draw(typing, lesson, latest timeline.Timeline) {
	shown.NoHolds = typing.Len() > 0 && !typing.HasHolds()
	shown.Keys = keysChart(typing)
	shown.Holds = histogramChart("held down", 240, holds(lesson), holds(latest))
	shown.Gaps = histogramChart("from one key to the next", 600, gaps(lesson), gaps(latest))
}

// Doubted reports whether a site would have reason to challenge the typist.
func (shown view) Doubted() bool {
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
	names := []string{"Teach it", "See it match", "Hand over"}
	steps := make([]step, len(names))
	for i, name := range names {
		at := teaching + stage(i)
		steps[i] = step{name, shown.Stage > at, shown.Stage == at}
	}
	return steps
}

func (s stage) String() string {
	return [...]string{"welcome", "teaching", "checking", "handing-over", "turned"}[s]
}

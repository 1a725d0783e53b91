package demo

import (
	"context"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/timeline"
)

// A view is all that the page shows.
type view struct {
	Phase  phase
	Notice string
	Token  string // for the collector

	// State is zero while nobody is signed in. Vouched says that its session began as trusted.
	State   tactus.SessionState
	Vouched bool

	SignIns, Steps int // that were learnt, and of this session's pointer
	Goal           int // of an enrolment, in keystrokes

	Picture ui.Chart // of the latest input
	Caption string
	Chart   ui.Chart // beside the verdict
	Habits  *habits  // while writing

	// A simulated view is one frame. Unless it is Playing, it waits for the visitor.
	Simulated, Playing bool
	Next               string
}

// habits are the charts of free typing.
type habits struct {
	NoHolds     bool
	Holds, Gaps ui.Chart
	Spectrum    spectrum
}

const evidenceSpan = 2*writtenKeys + batchKeys

func (v *visitor) view(ctx context.Context) (shown view, err error) {
	shown = view{Phase: v.phase, SignIns: v.signIns, Steps: v.steps, Goal: v.goal}
	if v.finished {
		shown.Phase = finished
	}
	var windows []tactus.Window
	if v.signedIn() {
		if shown.State, windows, err = v.engine.SessionHistory(ctx, v.session.ID); err != nil {
			return view{}, err
		}
		shown.Token, shown.Vouched = v.session.Token, v.vouched
	}
	if state := &shown.State; shown.Vouched && state.Trusted && obstacle(*state) == "" {
		// The engine already judges the later part of an enrolment, which would confuse the visitor.
		state.Result, windows = tactus.Result{Verdict: tactus.Learning, Keystrokes: state.Keystrokes, Browser: state.Browser}, nil
	}

	const fewSteps = 30 // as from a click or a tap
	if shown.Picture, shown.Caption = pointerChart(v.distances), "Move the mouse. Steps are sent, but no positions."; v.steps < fewSteps {
		shown.showKeys(timeline.New(v.entry), "Your keys, as they were sent. Now move a mouse.")
	}
	if v.entry != nil || v.goal == 0 {
		shown.Chart = entryChart(v.entries, v.entry)
		return shown, nil
	}
	enrollment, latest := v.enrollment, v.typing.Tail(100)
	if shown.Chart = ui.Evidence(windows, evidenceSpan, v.handover); v.vouched {
		enrollment, latest = v.typing, timeline.Timeline{}
		shown.Chart = histogramChart("from one key to the next", 600, gaps(enrollment), nil)
	}
	shown.Habits = &habits{
		NoHolds:  enrollment.Len() > 0 && !enrollment.HasHolds(),
		Holds:    histogramChart("held down", 240, holds(enrollment), holds(latest)),
		Gaps:     histogramChart("from one key to the next", 600, gaps(enrollment), gaps(latest)),
		Spectrum: v.findClocks(),
	}
	return shown, nil
}

func (v *view) showKeys(typing timeline.Timeline, caption string) {
	v.Picture, v.Caption = keysChart(typing), caption
}

// obstacle returns the reason for which no person's input can be judged, if there is one.
func obstacle(state tactus.SessionState) tactus.Reason {
	for _, r := range []tactus.Reason{tactus.TimerTooCoarse, tactus.Automation, tactus.Replay} {
		if slices.Contains(state.Reasons, r) {
			return r
		}
	}
	return ""
}

// Stage names what the visitor works with, between the advice and the buttons.
func (v view) Stage() string {
	switch {
	case v.Phase == finished:
		return "code"
	case v.Simulated, v.Phase.signsIn() && v.Token != "":
		return "picture"
	case v.Phase.signsIn():
		return "sign-in"
	}
	return "writing"
}

// Progress is for the head of the text box.
func (v view) Progress() string {
	if v.Phase != enrolling || v.State.Verdict != tactus.Learning {
		return ""
	}
	return fmt.Sprintf("%d of %d keystrokes", min(v.State.Keystrokes, v.Goal), v.Goal)
}

// A step is one entry in the page's list of what to do.
type step struct {
	Name          string
	Done, Current bool
}

// Outline returns the page's steps.
func (v view) Outline() (steps []step) {
	current := map[phase]int{ownerVisits: 1, friendVisits: 2, enrolling: 3, ownerWrites: 3, friendWrites: 4, finished: 5}[v.Phase]
	for i, name := range []string{"Sign in", "Hand over", "Write", "Take over", "Your site"} {
		steps = append(steps, step{name, i+1 < current, i+1 == current})
	}
	return steps
}

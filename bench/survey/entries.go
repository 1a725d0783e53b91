//go:build unix

package main

import (
	"cmp"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// entries are the public packages' functions, less those that a command or a request merely wraps.
func (f *fixture) entries() []job {
	typing := func(n int) timeline.Timeline { return f.typing(f.stranger(), n) }
	keys := func(n int) []timeline.Keystroke { return f.keys(f.stranger(), n) }
	events := func(n int) (events []timeline.Event) {
		for _, k := range keys(n / 2) {
			events = append(events, timeline.Event{Time: k.Press, Down: true}, timeline.Event{Time: k.Release})
		}
		slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.Time, b.Time) })
		return events
	}
	encoded := func(n int) []byte {
		data, err := typing(n).MarshalBinary()
		f.check(nil, err)
		return data
	}
	owner := func(headline bool, name string, call func(account string, t timeline.Timeline)) job {
		return f.call(headline, name, sample, func(n int) func() {
			p := f.account(620)
			t := f.typing(p, n)
			return func() { call(p.String(), t) }
		})
	}
	clocked := func(headline bool, name string, call func([]float64)) job {
		return f.call(headline, name, size{1000, "events"}, on(func(n int) (times []float64) {
			for _, e := range events(n) {
				times = append(times, e.Time)
			}
			return times
		}, call))
	}
	presses := size{1000, "presses"}
	pressed := func(n int) []touch.Press { return f.people.Presses(int(f.stranger()), 0, n) }
	learn := func(presses []touch.Press) *touch.Model {
		m := touch.NewModel(touch.DefaultPopulation())
		for _, p := range presses {
			m.Learn(p)
		}
		return m
	}
	learnt := func(n int) *touch.Model { return learn(pressed(n)) }

	return []job{
		owner(false, "Engine.Enroll", func(account string, t timeline.Timeline) { f.check(f.engine.Enroll(f.ctx, account, t)) }),
		owner(true, "Engine.Verify", func(account string, t timeline.Timeline) { f.check(f.engine.Verify(f.ctx, account, t)) }),
		owner(false, "Engine.Identify", func(_ string, t timeline.Timeline) { f.check(f.engine.Identify(f.ctx, t, 5)) }),
		owner(false, "Engine.Authorship", func(account string, t timeline.Timeline) {
			f.check(f.engine.Authorship(f.ctx, tactus.Sample{Account: account, Typing: t}))
		}),
		f.call(false, "Engine.AddBatch", batch, on(func(n int) visit { return f.visit(300, n) }, func(v visit) {
			f.check(nil, f.engine.AddBatch(f.ctx, v.Token, tactus.Batch{Seq: 1, Keys: v.next}))
		})),
		f.call(true, "Model.Embed", sample, on(typing, func(t timeline.Timeline) { f.check(f.model.Embed(t)) })),
		f.call(false, "Model.Compare", sample, func(n int) func() {
			a, b := typing(n), typing(n)
			return func() { f.check(f.model.Compare(a, b)) }
		}),

		f.call(true, "timeline.New", keystrokes, on(keys, func(k []timeline.Keystroke) { timeline.New(k) })),
		f.call(false, "timeline.Pair", size{1000, "events"}, on(events, func(e []timeline.Event) { timeline.Pair(e) })),
		f.call(false, "Timeline.Step", keystrokes, on(typing, func(t timeline.Timeline) { t.Step() })),
		f.call(false, "Timeline.MarshalBinary", keystrokes, on(typing, func(t timeline.Timeline) { f.check(t.MarshalBinary()) })),
		f.call(false, "Timeline.UnmarshalBinary", keystrokes, on(encoded, func(data []byte) { f.check(nil, new(timeline.Timeline).UnmarshalBinary(data)) })),

		clocked(true, "clock.Analyze", func(t []float64) { clock.Analyze(t) }),
		clocked(false, "clock.Spectrum", func(t []float64) { clock.Spectrum(t) }),
		clocked(false, "clock.Refine", func(t []float64) { clock.Refine(t, 125) }),
		clocked(false, "clock.MeasureDrift", func(t []float64) { clock.MeasureDrift(t, 125) }),
		clocked(false, "clock.Jitter", func(t []float64) { clock.Jitter(t, 125) }),
		clocked(false, "clock.Phase", func(t []float64) { clock.Phase(t, 125) }),
		clocked(false, "clock.PhaseImage", func(t []float64) { clock.PhaseImage(make([]float32, clock.ImageRows*len(t)), t) }),

		f.call(false, "touch.Tracker.Replay", presses, on(func(n int) []touch.Tap { return f.people.Taps(int(f.stranger()), 0, n) },
			func(taps []touch.Tap) { new(touch.Tracker).Replay(nil, taps) })),
		f.call(false, "touch.Model.Learn", presses, on(pressed, func(p []touch.Press) { learn(p) })),
		f.call(true, "touch.Window.Add", presses, func(n int) func() {
			window, later := learnt(1000).NewWindow(5), pressed(n)
			return func() {
				for _, p := range later {
					window.Add(p)
				}
			}
		}),
		f.call(false, "touch.Model.MarshalBinary", presses, on(learnt, func(m *touch.Model) { f.check(m.MarshalBinary()) })),
		f.call(false, "touch.LoadModel", presses, func(n int) func() {
			data, err := learnt(n).MarshalBinary()
			f.check(nil, err)
			return func() { f.check(touch.LoadModel(data, touch.DefaultPopulation())) }
		}),
	}
}

// on prepares a call on an input.
func on[T any](input func(n int) T, call func(T)) func(int) func() {
	return func(n int) func() {
		x := input(n)
		return func() { call(x) }
	}
}

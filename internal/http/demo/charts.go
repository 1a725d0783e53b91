package demo

import (
	"fmt"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/clock"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/timeline"
)

// keysChart draws the last few seconds of typing, each key as long as it was down.
func keysChart(typing timeline.Timeline) ui.Chart {
	const longest, rows, thinnest = 6000.0, 3, 14.0
	bars := ui.Shape{Class: "bars"}
	if len(typing.Segments) > 0 {
		keys := withShortPauses(typing.Segments[len(typing.Segments)-1])
		end := keys[len(keys)-1].Release + thinnest
		window := min(end-keys[0].Press, longest)
		start := end - window
		var busyUntil [rows]float64
		for _, k := range keys {
			if k.Release < start {
				continue
			}
			row := max(slices.IndexFunc(busyUntil[:], func(t float64) bool { return t <= k.Press }), 0)
			busyUntil[row] = k.Release + thinnest
			top := 1 - float64(row+1)/rows
			bars.Box(ui.Share((k.Press-start)/window), ui.Share(top), ui.Share((k.Press+max(k.Hold(), thinnest)-start)/window), ui.Share(top+0.8/rows))
		}
	}
	return ui.Chart{Description: "The latest keystrokes, each a bar as long as its key was down.", Shapes: []ui.Shape{bars}}
}

// withShortPauses shortens long pauses, which would leave the chart empty.
func withShortPauses(keys timeline.Segment) timeline.Segment {
	const longest = 600
	short, cut := slices.Clone(keys), 0.0
	for i := 1; i < len(keys); i++ {
		cut += max(keys[i].Press-keys[i-1].Release-longest, 0)
		short[i] = timeline.Keystroke{Press: keys[i].Press - cut, Release: keys[i].Release - cut}
	}
	return short
}

// pointerChart draws how far the pointer went in each of its latest steps.
func pointerChart(distances []float64) ui.Chart {
	const longest = 24 // about 250 pixels
	trace := ui.Shape{Class: "trace"}
	x := func(i int) ui.Percent { return ui.Share(1 - float64(len(distances)-i)/shownSteps) }
	trace.Line(x(0), 100)
	for i, distance := range distances {
		trace.Line(x(i), ui.Share(1-distance/longest))
	}
	trace.Line(100, 100)
	return ui.Chart{Description: "The lengths of the pointer's latest steps.", Shapes: []ui.Shape{trace}}
}

// entryChart draws the gaps between the keys of the owner's latest entries, and of one more.
func entryChart(learnt []timeline.Segment, latest timeline.Segment) ui.Chart {
	const shortest, longest = 25, 1200.0
	y := func(ms float64) ui.Percent {
		return ui.Share(1 - math.Log(max(ms, shortest)/shortest)/math.Log(longest/shortest))
	}
	c := ui.Chart{
		XTitle:      "ms from each key of the sign-in to the next",
		Description: fmt.Sprintf("The rhythm of %d earlier sign-ins, and of this one.", len(learnt)),
	}
	for _, ms := range []float64{50, 200, 800} {
		c.YTicks = append(c.YTicks, ui.Label{Y: y(ms), Text: fmt.Sprint(ms)})
	}
	draw := func(keys timeline.Segment, class string) {
		line := ui.Shape{Class: class}
		for i := 1; i < len(keys); i++ {
			line.Line(ui.Share(float64(i-1)/float64(len(keys)-2)), y(keys[i].Press-keys[i-1].Press))
		}
		c.Shapes = append(c.Shapes, line)
	}
	for _, keys := range learnt {
		draw(keys, "line learnt")
	}
	if draw(latest, "line strong"); len(learnt)+len(latest) == 0 {
		c.Notes = []ui.Label{{X: 50, Y: 30, Text: "Your rhythm will be drawn here.", Class: "centred"}}
	}
	return c
}

func holds(typing timeline.Timeline) (ms []float64) {
	for _, k := range slices.Concat(typing.Segments...) {
		if k.Hold() > 0 {
			ms = append(ms, k.Hold())
		}
	}
	return ms
}

func gaps(typing timeline.Timeline) (ms []float64) {
	for _, segment := range typing.Segments {
		for i := 1; i < len(segment); i++ {
			ms = append(ms, segment[i].Press-segment[i-1].Press)
		}
	}
	return ms
}

// histogramChart draws the enrolled typing as bars, which grow until enrolment
// is complete, and the latest typing as an outline.
func histogramChart(what string, limit float64, enrollment, latest []float64) ui.Chart {
	const bins, leastPeak = 15, 0.15
	shares := func(values []float64, of int) (shares [bins]float64) {
		for _, ms := range values {
			if ms < limit {
				shares[int(ms/limit*bins)] += 1 / float64(of)
			}
		}
		return shares
	}
	profile, recent := shares(enrollment, max(len(enrollment), enrollKeys)), shares(latest, max(len(latest), 50))
	peak := max(slices.Max(profile[:]), slices.Max(recent[:]), leastPeak)
	bars, outline := ui.Shape{Class: "bars pale"}, ui.Shape{Class: "line strong"}
	for i := range bins {
		left, right := ui.Share(float64(i)/bins), ui.Share(float64(i+1)/bins)
		bars.Box(left+0.4, ui.Share(1-profile[i]/peak), right-0.4, 100)
		if len(latest) > 0 {
			outline.Line(left, ui.Share(1-recent[i]/peak))
			outline.Line(right, ui.Share(1-recent[i]/peak))
		}
	}
	c := ui.Chart{Description: "A histogram of milliseconds " + what + ".", XTitle: "ms " + what, Shapes: []ui.Shape{bars, outline}}
	for i := range 4 {
		c.XTicks = append(c.XTicks, ui.Label{X: ui.Share(float64(i) / 3), Text: fmt.Sprint(limit * float64(i) / 3)})
	}
	return c
}

// A spectrum is the strongest clocks behind some typing, and their picture.
type spectrum struct {
	Clocks []clock.Clock
	Chart  ui.Chart
}

func spectrumOf(typing timeline.Timeline) spectrum {
	segments := make([][]float64, len(typing.Segments))
	for i, segment := range typing.Segments {
		for _, k := range segment {
			segments[i] = append(segments[i], k.Press, k.Release)
		}
	}
	a := clock.Analyze(segments...)
	strongest := a.Clocks[:min(len(a.Clocks), 3)]
	return spectrum{strongest, spectrumChart(a, strongest)}
}

// spectrumChart draws the highest power in each narrow band of frequency, and numbers
// the named clocks.
func spectrumChart(a clock.Analysis, named []clock.Clock) ui.Chart {
	const columns, headroom = 400, 0.84
	topHz := max(a.StepHz*float64(len(a.Power)-1), clock.NyquistHz)
	column := func(hz float64) int { return min(int(hz/topHz*columns), columns-1) }
	var power [columns]float64
	for i, p := range a.Power {
		// Below this lies the typist's own rhythm, which would dwarf the clocks.
		if hz := a.StepHz * float64(i); hz >= clock.RhythmHz {
			power[column(hz)] = max(power[column(hz)], p)
		}
	}
	peak := max(slices.Max(power[:]), 2*a.Threshold, 1)
	y := func(p float64) ui.Percent { return ui.Share(1 - headroom*p/peak) }
	trace := ui.Shape{Class: "trace"}
	trace.Line(0, 100)
	for i, p := range power {
		trace.Line(ui.Share((float64(i)+0.5)/columns), y(p))
	}
	trace.Line(100, 100)

	c := ui.Chart{XTitle: "ticks a second (Hz)", Shapes: []ui.Shape{trace}, Description: "The spectrum of the times of key events. Its clocks are listed below."}
	for hz, step := 0.0, 100*math.Round(topHz/500); hz <= topHz+1; hz += step {
		c.XTicks = append(c.XTicks, ui.Label{X: ui.Share(hz / topHz), Text: fmt.Sprint(hz)})
	}
	for i, found := range named {
		c.Notes = append(c.Notes, ui.Label{X: ui.Share(found.Hz / topHz), Y: y(power[column(found.Hz)]) - 5, Text: fmt.Sprint(i + 1), Class: "centred peak"})
	}
	return c
}

package study

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

// Permanence is the paper's Figure 7: how far a subject's embeddings move as
// time passes.
type Permanence struct {
	Subjects int                  `json:"subjects"`
	Pairs    int                  `json:"pairs"`     // within a session
	R        eval.ByKind[float64] `json:"pearson_r"` // between their distance and the time between them
	Spans    []Span               `json:"spans"`

	// Sessions compares a subject's first session with later ones, whose clocks
	// say nothing of the time between. Strangers compares different subjects.
	Sessions  *Span `json:"other_sessions"`
	Strangers *Span `json:"strangers"`

	timed []pair // by time
}

// A Span is the mean distance of some pairs of samples.
type Span struct {
	Minutes  [2]float64           `json:"minutes,omitzero"` // the least and the most between their starts
	Pairs    int                  `json:"pairs"`
	Distance eval.ByKind[float64] `json:"distance"`
}

type pair struct {
	minutes  float64
	distance eval.ByKind[float64]
}

func newPair(minutes float64, a, b model.Embedding) pair {
	p := pair{minutes: minutes}
	for _, kind := range eval.Kinds {
		*p.distance.Of(kind) = distance(kind.Vector(a), kind.Vector(b))
	}
	return p
}

// A history compares the start of a subject's typing with what came later.
type history struct {
	first           *model.Embedding
	timed, sessions []pair
}

func trace(sessions []table.Sample, m Embedder, keystrokes int) (h history) {
	const mostPieces = 8
	for _, s := range sessions {
		if s.Timeline.Len() < keystrokes {
			continue
		}
		if e := m.Embed(s.Timeline.Head(keystrokes)); h.first == nil {
			h.first = &e
		} else {
			h.sessions = append(h.sessions, newPair(0, *h.first, e))
		}
		for _, segment := range s.Timeline.Segments {
			var opening model.Embedding
			for _, start := range spread(len(segment), keystrokes, mostPieces) {
				e := m.Embed(timeline.Timeline{Segments: []timeline.Segment{segment[start:][:keystrokes]}, TimerStep: s.Timeline.TimerStep})
				if start == 0 {
					opening = e
				} else {
					h.timed = append(h.timed, newPair((segment[start].Press-segment[0].Press)/60_000, opening, e))
				}
			}
		}
	}
	return h
}

// MeasurePermanence compares the first keystrokes of each recording with later
// stretches of the same length.
func MeasurePermanence(samples []table.Sample, m Embedder, keystrokes int, progress eval.Progress) (Permanence, error) {
	const spans = 6
	p := Permanence{Spans: []Span{}}
	var sessions, strangers []pair
	var previous *model.Embedding
	for _, h := range each(table.BySubject(samples), progress, func(s []table.Sample) history { return trace(s, m, keystrokes) }) {
		if len(h.timed)+len(h.sessions) == 0 {
			continue
		}
		if previous != nil {
			strangers = append(strangers, newPair(0, *previous, *h.first))
		}
		p.Subjects++
		p.timed, sessions, previous = append(p.timed, h.timed...), append(sessions, h.sessions...), h.first
	}
	if p.Subjects == 0 {
		return p, fmt.Errorf("it takes a subject with %d keystrokes in one session, or %d in each of two", 2*keystrokes, keystrokes)
	}
	p.Pairs, p.Sessions, p.Strangers = len(p.timed), newSpan(sessions), newSpan(strangers)
	slices.SortStableFunc(p.timed, func(a, b pair) int { return cmp.Compare(a.minutes, b.minutes) })
	for pairs := range slices.Chunk(p.timed, max((p.Pairs+spans-1)/spans, 1)) {
		p.Spans = append(p.Spans, *newSpan(pairs))
	}
	for _, kind := range eval.Kinds {
		*p.R.Of(kind) = correlation(columns(p.timed, kind))
	}
	return p, nil
}

func columns(pairs []pair, kind eval.Kind) (minutes, distances []float64) {
	for _, p := range pairs {
		minutes, distances = append(minutes, p.minutes), append(distances, *p.distance.Of(kind))
	}
	return minutes, distances
}

func newSpan(pairs []pair) *Span {
	if len(pairs) == 0 {
		return nil
	}
	s := &Span{Minutes: [2]float64{pairs[0].minutes, pairs[len(pairs)-1].minutes}, Pairs: len(pairs)}
	for _, kind := range eval.Kinds {
		_, distances := columns(pairs, kind)
		*s.Distance.Of(kind) = stat.Mean(distances, nil)
	}
	return s
}

// Page implements [Result].
func (p Permanence) Page() report.Page {
	t := report.Table{Title: "Mean distance between samples", Columns: []string{"apart", "pairs", "person", "device", "both"}}
	row := func(name string, pairs int, v eval.ByKind[float64]) {
		t.Row(name, pairs, decimals(3, v.Person), decimals(3, v.Device), decimals(3, v.Both))
	}
	for _, s := range p.Spans {
		row(fmt.Sprintf("%.1f to %.1f minutes", s.Minutes[0], s.Minutes[1]), s.Pairs, s.Distance)
	}
	if p.Sessions != nil {
		row("another session", p.Sessions.Pairs, p.Sessions.Distance)
	}
	if p.Strangers != nil {
		row("another subject", p.Strangers.Pairs, p.Strangers.Distance)
	}
	page := report.Page{Title: "Permanence", Summary: fmt.Sprintf("How far the embeddings of %d subjects move as time passes (Figure 7).", p.Subjects)}
	if p.Pairs == 0 {
		page.Add(t)
		return page
	}
	row("Pearson's r with time", p.Pairs, p.R)
	page.Add(t, p.plot(eval.Device), p.plot(eval.Person))
	return page
}

func (p Permanence) plot(kind eval.Kind) report.Plot {
	minutes, distances := columns(p.timed, kind)
	end := 1.05 * quantile(0.99, minutes) // a few long breaks would squeeze the rest
	base, slope := stat.LinearRegression(minutes, distances, nil, false)
	plot := report.Plot{Title: fmt.Sprintf("The %s vector (r = %.2f)", kind, *p.R.Of(kind)),
		X: report.Axis{Label: "Minutes between the starts of two samples", Max: end}, Y: report.Axis{Label: "Distance", Max: 1.6},
		Series: []report.Series{
			{Name: "pair of samples", Style: report.Scatter, X: minutes, Y: distances},
			{Name: "trend", X: []float64{0, end}, Y: []float64{base, base + slope*end}},
		}}
	if p.Strangers != nil {
		level := *p.Strangers.Distance.Of(kind)
		plot.Series = append(plot.Series, report.Series{Name: "mean of strangers", Style: report.Dashed, X: []float64{0, end}, Y: []float64{level, level}})
	}
	return plot
}

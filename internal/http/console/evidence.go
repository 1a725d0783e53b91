package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

// A namedChart is one of those of a session's evidence.
type namedChart struct {
	Name  string
	Count int // of a channel's input
	Unit  string
	ui.Chart
}

var channelWords = map[string]struct{ name, unit string }{
	"typing":  {"Typing", "keystrokes"},
	"touch":   {"Touches", "presses"},
	"entry":   {"Entries", "typed"},
	"pointer": {"Pointer", "events"},
}

// maxPoints is the most symbols that a chart draws.
const maxPoints = 60

// evidenceCharts returns one of all the channels together, and then one of each. They
// share an axis on which windows are evenly spaced, so that a long pause squeezes nothing.
func evidenceCharts(windows []tactus.Window, events []tactus.HistoryEvent) (charts []namedChart) {
	counts := map[string]map[int]int{} // by channel, and then by visitor
	for _, w := range windows {
		for channel, part := range w.Evidence {
			if counts[channel] == nil {
				counts[channel] = map[int]int{}
			}
			counts[channel][w.Visitor] = part.Count
		}
	}
	if len(counts) == 0 {
		return nil
	}
	axis := windowAxis(windows)
	rules := axis.rules(events)
	add := func(name string, count int, unit string, score func(tactus.Window) (float64, tactus.Verdict, bool)) {
		chart := axis.chart(name, score)
		if chart.Rules = rules; len(charts) > 0 {
			chart.Notes = nil // The first chart's serve for all.
		}
		charts = append(charts, namedChart{name, count, unit, chart})
	}
	add("All the evidence", 0, "", func(w tactus.Window) (float64, tactus.Verdict, bool) {
		return w.Score, w.Verdict, len(w.Evidence) > 0
	})
	for _, channel := range slices.Sorted(maps.Keys(counts)) {
		words, total := channelWords[channel], 0
		for _, n := range counts[channel] {
			total += n
		}
		add(cmp.Or(words.name, channel), total, cmp.Or(words.unit, "events"), func(w tactus.Window) (float64, tactus.Verdict, bool) {
			part, judged := w.Evidence[channel]
			return part.Score, tactus.Verdict(decide.Classify(part.Score)), judged
		})
	}
	return charts
}

type windowAxis []tactus.Window

func (a windowAxis) x(place float64) ui.Percent { return ui.Share((place + 0.5) / float64(len(a))) }

// chart draws a line for each of the session's browsers. Where there are too many windows
// for a symbol each, it draws the lowest score of each stretch.
func (a windowAxis) chart(name string, score func(tactus.Window) (float64, tactus.Verdict, bool)) ui.Chart {
	c := ui.ScoreChart()
	lines, lowest := map[int]*ui.Shape{}, map[int]ui.Point{}
	var scores []float64
	for i, w := range a {
		s, verdict, judged := score(w)
		if !judged {
			continue
		}
		if scores = append(scores, s); lines[w.Visitor] == nil {
			lines[w.Visitor] = &ui.Shape{Class: "line"}
		}
		point, stretch := ui.Point{X: a.x(float64(i)), Y: ui.ScoreY(s), Verdict: verdict}, i*maxPoints/len(a)
		lines[w.Visitor].Line(point.X, point.Y)
		if other, taken := lowest[stretch]; !taken || point.Y > other.Y {
			lowest[stretch] = point
		}
	}
	for _, visitor := range slices.Sorted(maps.Keys(lines)) {
		c.Shapes = append(c.Shapes, *lines[visitor])
	}
	for _, stretch := range slices.Sorted(maps.Keys(lowest)) {
		c.Points = append(c.Points, lowest[stretch])
	}
	c.Description = fmt.Sprintf("%s over time: from %+.1f to %+.1f, and at its lowest %+.1f.", name, scores[0], scores[len(scores)-1], slices.Min(scores))
	for _, i := range slices.Compact([]int{len(a) / 8, len(a) / 2, len(a) * 7 / 8}) {
		c.XTicks = append(c.XTicks, ui.Label{X: a.x(float64(i)), Text: a[i].Time.UTC().Format(time.TimeOnly)})
	}
	return c
}

// rules mark the confirms, the rejects and the checks that were not allowed. Those that
// would overprint another's words have none, and the table below names them all.
func (a windowAxis) rules(latestFirst []tactus.HistoryEvent) (rules []ui.Label) {
	const apart = 25 // percent
	named := ui.Percent(-apart)
	for _, e := range slices.Backward(latestFirst) {
		text := map[tactus.EventType]string{tactus.EventConfirm: "confirm", tactus.EventReject: "reject"}[e.Type]
		if e.Type == tactus.EventCheck && e.Recommended != tactus.Allow {
			text = string(e.Recommended)
		}
		before := sort.Search(len(a), func(i int) bool { return a[i].Time.After(e.Time) })
		x := a.x(float64(before) - 0.5)
		switch {
		case text == "", len(rules) > 0 && rules[len(rules)-1].X == x:
			continue
		case x-named < apart:
			text = ""
		default:
			named = x
		}
		rules = append(rules, ui.Label{X: x, Text: text})
	}
	return rules
}

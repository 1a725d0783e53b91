package ui

import (
	"fmt"
	"math"
	"strings"

	"github.com/tactus-auth/tactus"
)

// A Chart is drawn by the template "chart". Places in it are percentages from
// the top left, so that it fits any width while its text keeps its size.
type Chart struct {
	Description    string // for those who cannot see it
	XTitle         string
	XTicks, YTicks []Label
	Shapes         []Shape
	Rules          []Label // upright lines
	Notes          []Label
	Points         []Point
}

// A Percent is a place along one side of a chart.
type Percent float64

// Share returns the place that is a share of the way along, within the chart.
func Share(share float64) Percent { return Percent(100 * min(max(share, 0), 1)) }

func (p Percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// A Label is text at a place.
type Label struct {
	X, Y        Percent
	Text, Class string
}

// A Point is the symbol of a verdict at a place.
type Point struct {
	X, Y    Percent
	Verdict tactus.Verdict
}

// A Shape is a path that the style sheet draws by its class.
type Shape struct {
	Class string
	path  []byte
}

// Line extends the shape to a place.
func (s *Shape) Line(x, y Percent) {
	command := 'L'
	if len(s.path) == 0 {
		command = 'M'
	}
	s.path = fmt.Appendf(s.path, "%c%.2f %.1f", command, float64(x), float64(y))
}

// Box adds a rectangle to the shape.
func (s *Shape) Box(left, top, right, bottom Percent) {
	s.path = fmt.Appendf(s.path, "M%.2f %.1fH%.2[3]f V%.1[4]fH%.2[1]fZ", float64(left), float64(top), float64(right), float64(bottom))
}

// Path returns the shape as SVG path data.
func (s Shape) Path() string { return string(s.path) }

// ScoreY places a score. Verdicts change near zero, so the scale is finest there.
func ScoreY(score float64) Percent { return Share(0.5 - math.Asinh(score/4)/math.Asinh(30.0/4)/2) }

// ScoreChart returns an empty chart that has that scale.
func ScoreChart() (c Chart) {
	for _, at := range []float64{-15, -5, 0, 5, 15} {
		c.YTicks = append(c.YTicks, Label{Y: ScoreY(at), Text: strings.TrimSuffix(score(at), ".0")})
	}
	owner, other := Shape{Class: "zone match"}, Shape{Class: "zone mismatch"}
	owner.Box(0, 0, 100, ScoreY(0))
	other.Box(0, ScoreY(0), 100, 100)
	c.Shapes = []Shape{owner, other}
	c.Notes = []Label{{1.5, 8, "like the owner", "match"}, {1.5, 96, "like someone else", "mismatch"}}
	return c
}

// Evidence charts a session's scores against its keystrokes, on an axis of at
// least span keystrokes. A positive handover marks that keystroke.
func Evidence(windows []tactus.Window, span, handover int) Chart {
	from, to := 0, span
	c := ScoreChart()
	c.XTitle, c.Description = "keystrokes", "Evidence over time: none yet."
	if len(windows) > 0 {
		first, last := windows[0], windows[len(windows)-1]
		from, to = first.Keystrokes-first.Keystrokes%100, max(last.Keystrokes+25, span)
		c.Description = fmt.Sprintf("Evidence over time: from %s (%s) at keystroke %d to %s (%s) at keystroke %d.",
			first.Verdict, score(first.Score), first.Keystrokes, last.Verdict, score(last.Score), last.Keystrokes)
	}
	step := 100 * ((to-from)/600 + 1)
	x := func(keystrokes int) Percent { return Share(float64(keystrokes-from) / float64(to-from)) }
	for at := from; at <= to; at += step {
		c.XTicks = append(c.XTicks, Label{X: x(at), Text: count(at)})
	}

	line := Shape{Class: "line"}
	for _, window := range windows {
		line.Line(x(window.Keystrokes), ScoreY(window.Score))
		c.Points = append(c.Points, Point{x(window.Keystrokes), ScoreY(window.Score), window.Verdict})
	}
	c.Shapes = append(c.Shapes, line)
	if handover > from {
		c.Rules = []Label{{X: x(handover), Text: "handed over"}}
	}
	return c
}

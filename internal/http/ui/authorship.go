package ui

import (
	_ "embed" // For the templates.
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/web"
)

//go:embed authorship.html
var authorshipTemplates string

// A Writing is what the template "writing" shows of one recording or session.
type Writing struct {
	Title string
	tactus.Authorship
}

// WriteAuthorship writes a page that needs no other file. It ends with what it was made from.
func WriteAuthorship(w io.Writer, writings []Writing, sources []string) error {
	return Templates().ExecuteTemplate(w, "authorship-report", struct {
		Style    template.CSS
		Writings []Writing
		Sources  []string
	}{template.CSS(web.ConsoleStyle), writings, sources})
}

// A VerdictShare is the share of the keystrokes that have a verdict.
type VerdictShare struct {
	Verdict tactus.Verdict
	Share   string
}

func (w Writing) keystrokesWith(verdict tactus.Verdict) (n int) {
	for _, s := range w.Stretches {
		if s.Verdict == verdict {
			n += s.To - s.From
		}
	}
	return n
}

// Shares returns that of each verdict.
func (w Writing) Shares() (shares []VerdictShare) {
	for _, verdict := range []tactus.Verdict{tactus.Match, tactus.Uncertain, tactus.Mismatch} {
		shares = append(shares, VerdictShare{verdict, percent(w.keystrokesWith(verdict), w.Keystrokes)})
	}
	return shares
}

// percent rounds nothing to none or to all.
func percent(part, whole int) string {
	rounded := math.Round(100 * float64(part) / float64(max(whole, 1)))
	if 0 < part && part < whole {
		rounded = min(max(rounded, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", rounded)
}

func (w Writing) forged() bool {
	return slices.Contains(w.Reasons, tactus.Automation) || slices.Contains(w.Reasons, tactus.Replay)
}

// Flagged reports whether anything speaks against the owner having typed it all.
func (w Writing) Flagged() bool { return w.OtherShare > 0 || w.forged() }

// Headline sums up the writing in a sentence.
func (w Writing) Headline() string {
	switch other, owner := w.keystrokesWith(tactus.Mismatch), w.keystrokesWith(tactus.Match); {
	case w.forged():
		return "Some of the typing seems to come from a program."
	case other > 0:
		return percent(other, w.Keystrokes) + " of the typing is unlike the owner's."
	case w.Keystrokes == 0:
		return "Nothing was typed."
	case owner == 0:
		return "The typing does not show who typed it."
	case owner < w.Keystrokes:
		return percent(owner, w.Keystrokes) + " of the typing is like the owner's, and the rest is unclear."
	}
	return "All the typing is like the owner's."
}

// Duration is that of the writing, in seconds.
func (w Writing) Duration() (seconds float64) {
	for _, s := range w.Stretches {
		seconds = max(seconds, s.End)
	}
	for _, p := range w.Pastes {
		seconds = max(seconds, p.Seconds)
	}
	return seconds
}

// Pasted counts the characters that arrived without typing.
func (w Writing) Pasted() (n int) {
	for _, p := range w.Pastes {
		n += p.Characters
	}
	return n
}

// LongestPastes returns as many as a page has room for, longest first.
func (w Writing) LongestPastes() []tactus.Paste {
	const most = 20
	longest := slices.SortedStableFunc(slices.Values(w.Pastes), func(a, b tactus.Paste) int { return b.Characters - a.Characters })
	return longest[:min(len(longest), most)]
}

// Sureness puts the evidence in a stretch into words.
func (Writing) Sureness(s tactus.Stretch) string {
	switch long := s.To-s.From >= 200; {
	case s.Verdict == tactus.Uncertain:
		return "Too little to say"
	case long && (s.Score >= 3 || s.Score <= -6):
		return "Strong signs"
	case long && (s.Score >= 2 || s.Score <= -3.5), s.Score >= 3 || s.Score <= -6:
		return "Moderate signs"
	}
	return "Weak signs"
}

// Timeline charts the keystrokes so far against time, over a band for each stretch.
func (w Writing) Timeline() Chart {
	c := Chart{XTitle: "time since the start", Description: "Keystrokes over time. The table lists the same stretches."}
	duration := max(w.Duration(), 1)
	x := func(seconds float64) Percent { return Share(seconds / duration) }
	y := func(keystrokes int) Percent { return Share(1 - float64(keystrokes)/float64(w.Keystrokes)) }
	for at, step := 0.0, tickStep(duration, 1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600); at <= duration; at += step {
		c.XTicks = append(c.XTicks, Label{X: x(at), Text: elapsed(at)})
	}
	for at, step := 0, int(tickStep(float64(w.Keystrokes), 10, 25, 50, 100, 250, 500, 1000)); at <= w.Keystrokes; at += step {
		c.YTicks = append(c.YTicks, Label{Y: y(at), Text: count(at)})
	}
	for _, s := range w.Stretches {
		band := Shape{Class: "band " + string(s.Verdict)}
		band.Box(x(s.Start), 0, x(s.End), 100)
		c.Shapes = append(c.Shapes, band)
		if s.Verdict == tactus.Mismatch || s.End-s.Start > duration/25 { // or the symbols would crowd one another
			c.Points = append(c.Points, Point{x((s.Start + s.End) / 2), -6, s.Verdict})
		}
	}
	for _, p := range w.LongestPastes() {
		c.Rules = append(c.Rules, Label{X: x(p.Seconds)})
	}
	line := Shape{Class: "line strong"}
	line.Line(0, 100)
	for _, p := range w.Progress {
		line.Line(x(p.Seconds), y(p.Keystrokes))
	}
	c.Shapes = append(c.Shapes, line)
	return c
}

// tickStep returns the first of some round steps that gives few enough ticks for a
// phone, or else a multiple of the last.
func tickStep(span float64, steps ...float64) float64 {
	const most = 5
	for _, step := range steps {
		if span/step <= most {
			return step
		}
	}
	last := steps[len(steps)-1]
	return last * math.Ceil(span/last/most)
}

// elapsed writes seconds as 4:05 or 1:04:05.
func elapsed(seconds float64) string {
	s := int64(math.Round(seconds))
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// Chance writes an expected number of pairs, which is too rough for more digits.
func Chance(pairs float64) string {
	if pairs < 0.01 {
		return "under 0.01"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.2f", pairs), ".00")
}

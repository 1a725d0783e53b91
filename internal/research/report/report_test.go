package report

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func html(t *testing.T, blocks ...Block) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := (Page{Title: "Test", Blocks: blocks}).WriteFile(path); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTextStaysText(t *testing.T) {
	const text = `"><script>`
	axis := Axis{Label: text, Categories: []string{text}}
	page := html(t, Heading(text), Text(text),
		Table{Title: text, Note: text, Columns: []string{text}, Rows: [][]string{{text}}},
		Plot{Title: text, Note: text, X: axis, Y: axis, Marks: []Mark{{Label: text}}, Series: []Series{{Name: text}}},
		HeatMap{Title: text, X: axis, Values: []float64{1}, Columns: 1})
	if strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error("text became markup")
	}
	if !strings.Contains(page, `<image href="data:image/png;base64,`) {
		t.Error("the heat map is not in the page")
	}
}

func TestAwkwardValuesGiveSoundDrawings(t *testing.T) {
	for _, values := range [][]float64{nil, {0}, {3, 3}, {0, 1}, {math.NaN(), 0.1, 0.2}, {math.Inf(1), -1, 1e300}} {
		for scale := range Probit + 1 {
			plot := Plot{X: Axis{Scale: scale}, Y: Axis{Scale: scale}}
			for style := range Area + 1 {
				s := Series{Style: style}
				for i, v := range values {
					s.Add(float64(i), v)
				}
				plot.Series = append(plot.Series, s)
			}
			page := html(t, plot, HeatMap{Values: values, Columns: 1})
			if strings.Contains(page, "NaN") || strings.Contains(page, "Inf") || strings.Contains(page, "ZgotmplZ") {
				t.Errorf("%v on scale %d: the page holds something that is no number", values, scale)
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		want string
	}{
		{Axis{Min: -0.1, Max: 0.3}, "−0.1 0 0.1 0.2 0.3"},
		{Axis{Min: 124.99, Max: 125.01}, "124.99 124.995 125 125.005 125.01"},
		{Axis{Scale: Log, Min: 1, Max: 1e4}, "1 10 100 1000 10000"},
		{Axis{Scale: Probit, Min: 0.001, Max: 0.5, Percent: true}, "0.1% 1% 10% 50%"},
	} {
		ticks := c.axis.fit(nil, false, 0, 300).ticks(70)
		slices.SortFunc(ticks, func(a, b tick) int { return int(a.At - b.At) })
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	// One standard deviation below the mean lies halfway between two and none.
	if at := (Axis{Scale: Probit, Min: 0.02275, Max: 0.5}).fit(nil, false, 0, 100).at(0.158655); at != 50 {
		t.Errorf("probit: got %v, want 50", at)
	}
}

func TestAConstantShareStaysWithinItsBounds(t *testing.T) {
	for _, share := range []float64{0, 0.95, 1} {
		if r := (Axis{Percent: true}).fit([]float64{share, share}, true, 0, 300); r.lo < 0 || r.hi > 1 || r.lo >= r.hi {
			t.Errorf("the axis for %v runs from %v to %v", share, r.lo, r.hi)
		}
	}
}

func TestLongLineIsThinnedButKeepsItsPeak(t *testing.T) {
	var s Series
	for i := range 200_000 {
		s.Add(float64(i), float64(i%7))
	}
	s.Y[123_456] = 100
	page := html(t, Plot{Series: []Series{s}})
	if len(page) > 60_000 || !strings.Contains(page, " 16L") {
		t.Errorf("the page has %d bytes, or its line misses the top", len(page))
	}
}

func TestHistogram(t *testing.T) {
	s := Histogram("", []float64{0, 0.4, 1, 7}, 0, 1, 2)
	if !slices.Equal(s.X, []float64{0.25, 0.75}) || !slices.Equal(s.Y, []float64{0.5, 0.25}) {
		t.Errorf("got %v at %v", s.Y, s.X)
	}
}

func TestLabelsNeverOverprint(t *testing.T) {
	plot := Plot{Series: []Series{{X: []float64{0, 1}, Y: []float64{0, 1}}}}
	for _, name := range []string{"r", "R", "4", "Shift"} {
		plot.Marks = append(plot.Marks, Mark{0.5, 0.5, name})
	}
	lines := map[float64]bool{}
	for _, label := range plot.layout().Figure.Labels {
		lines[label.Y] = true
	}
	if len(lines) != len(plot.Marks) {
		t.Errorf("%d labels of one point are on %d lines", len(plot.Marks), len(lines))
	}
}

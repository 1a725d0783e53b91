package report

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// A Style is a way to draw a series.
type Style int

// The styles. Each series takes the next colour, but Dashed ones are grey.
const (
	Line    Style = iota // a NaN breaks it
	Dashed               // a line for reference, such as a threshold
	Scatter              // a dot for each point
	Bars                 // at evenly spaced X; those of several series stand side by side
	Area                 // a translucent histogram, at evenly spaced X
)

var styleClasses = [...]string{"line", "dashed", "dots", "bars", "area"}

// A Series is a list of points. It may be long, since only what differs by a
// pixel is drawn.
type Series struct {
	Name  string // for the legend, if not empty
	Style Style
	X, Y  []float64
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// Histogram returns the share of the values in each of some equal bins from lo
// to hi. Values outside count only toward the total.
func Histogram(name string, values []float64, lo, hi float64, bins int) Series {
	s, width := Series{Name: name, Style: Area}, (hi-lo)/float64(bins)
	for i := range bins {
		s.Add(lo+(float64(i)+0.5)*width, 0)
	}
	for _, v := range values {
		if v >= lo && v <= hi && width > 0 {
			s.Y[min(int((v-lo)/width), bins-1)] += 1 / float64(len(values))
		}
	}
	return s
}

// margin is the room that a series needs beyond its outermost points.
func (s Series) margin() float64 {
	switch {
	case s.Style == Scatter:
		return (slices.Max(s.X) - slices.Min(s.X)) / 100
	case len(s.X) < 2:
		return 0.5
	}
	return math.Abs(s.X[1]-s.X[0]) / 2
}

// points yields a series in the coordinates of the drawing.
func (f *figure) points(s Series) iter.Seq2[float64, float64] {
	return func(yield func(x, y float64) bool) {
		for i, x := range s.X {
			if !yield(f.X.at(x), f.Y.at(s.Y[i])) {
				return
			}
		}
	}
}

// line keeps the first, lowest, highest and last of the points that fall in one
// column of pixels, so that no peak is lost.
func (f *figure) line(s Series) string {
	var path strings.Builder
	var column []float64
	var at float64
	command := 'M'
	flush := func() {
		if len(column) > 4 {
			column = append(column[:0], column[0], slices.Min(column), slices.Max(column), column[len(column)-1])
		}
		for _, y := range slices.Compact(column) {
			fmt.Fprintf(&path, "%c%g %g", command, at, y)
			command = 'L'
		}
		column = column[:0]
	}
	for x, y := range f.points(s) {
		if math.IsNaN(x + y) {
			flush()
			command = 'M'
			continue
		}
		if len(column) == 0 || math.Abs(x-at) >= 0.5 {
			flush()
			at = x
		}
		column = append(column, y)
	}
	flush()
	return path.String()
}

// dots draws each point as a line of no length, which its round cap makes a dot.
func (f *figure) dots(s Series) string {
	var path strings.Builder
	drawn := map[[2]int]bool{}
	for x, y := range f.points(s) {
		if cell := [2]int{int(x / 1.5), int(y / 1.5)}; !math.IsNaN(x+y) && !drawn[cell] {
			drawn[cell] = true
			fmt.Fprintf(&path, "M%g %gh0", x, y)
		}
	}
	return path.String()
}

func (f *figure) steps(s Series) string {
	if len(s.X) == 0 {
		return ""
	}
	var path strings.Builder
	half, floor := s.margin(), f.Y.at(0)
	fmt.Fprintf(&path, "M%g %g", f.X.at(s.X[0]-half), floor)
	for i, x := range s.X {
		y := f.Y.at(s.Y[i])
		if math.IsNaN(y) {
			y = floor
		}
		fmt.Fprintf(&path, "V%gH%g", y, f.X.at(x+half))
	}
	fmt.Fprintf(&path, "V%g", floor)
	return path.String()
}

// bars draws a series in its place among those that share each slot.
func (f *figure) bars(s Series, place, places int) string {
	const filled = 0.74 // of a slot
	var path strings.Builder
	width, floor := 2*s.margin()*filled/float64(places), f.Y.at(0)
	for i, x := range s.X {
		left := x + width*(float64(place)-float64(places)/2)
		if y := f.Y.at(s.Y[i]); !math.IsNaN(x + y) {
			fmt.Fprintf(&path, "M%g %gV%gH%gV%gZ", f.X.at(left+0.03*width), floor, y, f.X.at(left+0.97*width), floor)
		}
	}
	return path.String()
}

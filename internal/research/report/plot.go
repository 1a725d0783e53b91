package report

import (
	"html/template"
	"math"
	"slices"
	"unicode/utf8"
)

// A Plot draws series on a pair of axes.
type Plot struct {
	Title  string
	Note   string // shown below
	X, Y   Axis
	Series []Series
	Marks  []Mark
	Wide   bool // takes a row to itself
}

// A Mark labels a point of a plot.
type Mark struct {
	X, Y  float64
	Label string
}

// A figure is a plot or a heat map in the coordinates of the drawing.
type figure struct {
	Title, Note    string
	Wide           bool
	Width, Height  float64
	X, Y           ruler
	XTicks, YTicks []tick
	Shapes         []shape
	Marks, Labels  []Mark

	Left, Top, Right, Bottom float64 // of the area between the axes

	Image       template.URL
	Ramp        template.URL
	Least, Most string // the ends of Ramp
}

// A shape is one series as an SVG path.
type shape struct {
	Name, Class, Path string
	Colour            int
}

const colours = 8 // in the style sheet

// newFigure fits the axes to the values, leaving room for their labels.
func newFigure(title, note string, wide bool, x, y Axis, xs, ys []float64) *figure {
	f := &figure{Title: title, Note: note, Wide: wide, Width: 500, Height: 330, Top: 16}
	if wide {
		f.Width = 1058
	}
	f.Right, f.Bottom = f.Width-20, f.Height-44
	f.Y = y.fit(ys, true, f.Bottom, f.Top)
	f.YTicks = f.Y.ticks(34)
	letters := 3
	for _, t := range f.YTicks {
		letters = max(letters, utf8.RuneCountInString(t.Label))
	}
	f.Left = float64(32 + int(float64(letters)*letterWidth))
	f.X = x.fit(xs, x.Scale != Linear, f.Left, f.Right)
	f.XTicks = f.X.ticks(58)
	return f
}

func (f *figure) InnerWidth() float64  { return f.Right - f.Left }
func (f *figure) InnerHeight() float64 { return f.Bottom - f.Top }
func (f *figure) MiddleX() float64     { return (f.Left + f.Right) / 2 }
func (f *figure) MiddleY() float64     { return (f.Top + f.Bottom) / 2 }

func (p Plot) layout() laidOut {
	var xs, ys []float64
	var bars []int
	for i, s := range p.Series {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
		if s.Style == Bars || s.Style == Area {
			ys = append(ys, 0)
		}
		if s.Style != Line && s.Style != Dashed && len(s.X) > 0 {
			margin := s.margin()
			xs = append(xs, slices.Min(s.X)-margin, slices.Max(s.X)+margin)
		}
		if s.Style == Bars {
			bars = append(bars, i)
		}
	}
	f := newFigure(p.Title, p.Note, p.Wide, p.X, p.Y, xs, ys)
	colour := 0
	for i, s := range p.Series {
		drawn := shape{Name: s.Name, Class: styleClasses[s.Style], Colour: colour % colours}
		switch s.Style {
		case Line, Dashed:
			drawn.Path = f.line(s)
		case Scatter:
			drawn.Path = f.dots(s)
		case Area:
			drawn.Path = f.steps(s)
		case Bars:
			drawn.Path = f.bars(s, slices.Index(bars, i), len(bars))
		}
		if s.Style != Dashed {
			colour++
		}
		f.Shapes = append(f.Shapes, drawn)
	}
	for _, m := range p.Marks {
		if f.X.holds(m.X) && f.Y.holds(m.Y) {
			f.Marks = append(f.Marks, Mark{f.X.at(m.X), f.Y.at(m.Y), m.Label})
		}
	}
	f.placeLabels()
	return laidOut{Figure: f}
}

// placeLabels puts each mark's label at the nearest place above or below it that is free.
func (f *figure) placeLabels() {
	const lineHeight, tries = 13, 8
	width := func(m Mark) float64 { return float64(utf8.RuneCountInString(m.Label))*letterWidth + 4 }
	for _, m := range f.Marks {
		for try := 0; try < tries && m.Label != ""; try++ {
			label := Mark{m.X, m.Y - 8 - float64(try/2*lineHeight), m.Label}
			if try%2 == 1 {
				label.Y = m.Y + 16 + float64(try/2*lineHeight)
			}
			if !slices.ContainsFunc(f.Labels, func(other Mark) bool {
				return math.Abs(other.Y-label.Y) < lineHeight && 2*math.Abs(other.X-label.X) < width(other)+width(label)
			}) {
				f.Labels = append(f.Labels, label)
				break
			}
		}
	}
}

package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"
)

// A HeatMap draws a grid of values as colours.
type HeatMap struct {
	Title string
	Note  string // shown below

	// X and Y run from the outer edge of the first cell to that of the last.
	// Without ends of their own they count the cells.
	X, Y Axis

	// Values holds rows of Columns values, the bottom row first. NaN is blank.
	Values  []float64
	Columns int

	// Min and Max take the darkest and the lightest colour. If they are equal,
	// the colours fit the values.
	Min, Max float64

	Wide bool // takes a row to itself
}

const shades = 255 // and one more entry of the palette is blank

func (h HeatMap) layout() laidOut {
	columns := max(h.Columns, 1)
	rows := len(h.Values) / columns
	x, y := h.X, h.Y
	if x.Min == x.Max {
		x.Min, x.Max = -0.5, float64(columns)-0.5
	}
	if y.Min == y.Max {
		y.Min, y.Max = -0.5, float64(rows)-0.5
	}
	f := newFigure(h.Title, h.Note, h.Wide, x, y, nil, nil)
	if h.Wide && (rows > 100 || y.Categories != nil) {
		f.resize(540)
	}

	scale := Axis{Min: h.Min, Max: h.Max}.fit(h.Values, false, 0, shades-1)
	cells := make([]uint8, rows*columns)
	for i := range cells {
		if shade := scale.at(h.Values[i]); math.IsNaN(shade) {
			cells[i] = shades
		} else {
			cells[i] = uint8(min(max(shade, 0), shades-1))
		}
	}
	grid := slices.Collect(slices.Chunk(cells, columns))
	if !y.Reversed {
		slices.Reverse(grid)
	}
	ramp := make([]uint8, shades)
	for i := range ramp {
		ramp[i] = uint8(i)
	}
	f.Image, f.Ramp = picture(slices.Concat(grid...), columns), picture(ramp, shades)
	f.Least, f.Most = strconv.FormatFloat(scale.lo, 'g', 3, 64), strconv.FormatFloat(scale.hi, 'g', 3, 64)
	return laidOut{Figure: f}
}

// resize gives the figure another height, for a picture that needs its rows.
func (f *figure) resize(height float64) {
	f.Height, f.Bottom = height, f.Bottom+height-f.Height
	f.Y = f.Y.fit(nil, true, f.Bottom, f.Top)
	f.YTicks = f.Y.ticks(34)
}

// picture returns rows of shades as a data URL, or nothing if there are none.
func picture(cells []uint8, columns int) template.URL {
	var file bytes.Buffer
	bounds := image.Rect(0, 0, columns, len(cells)/columns)
	if png.Encode(&file, &image.Paletted{Pix: cells, Stride: columns, Rect: bounds, Palette: palette()}) != nil {
		return ""
	}
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
}

// palette runs from navy through teal to pale yellow, lighter at every step.
func palette() color.Palette {
	stops := [...][3]float64{{16, 22, 64}, {36, 84, 150}, {34, 152, 156}, {140, 206, 120}, {253, 244, 170}}
	var p color.Palette
	for i := range shades {
		whole, part := math.Modf(float64(i) / shades * float64(len(stops)-1))
		mix := func(c int) uint8 { return uint8((1-part)*stops[int(whole)][c] + part*stops[int(whole)+1][c]) }
		p = append(p, color.RGBA{mix(0), mix(1), mix(2), 255})
	}
	return append(p, color.Transparent)
}

package clock

import (
	"math"
	"math/bits"
	"sync"
)

// The shape of a phase image: one row for each whole frequency, and in the
// paper 600 events across.
const (
	ImageLowHz  = 20
	ImageHighHz = 500
	ImageRows   = ImageHighHz - ImageLowHz + 1
	ImageEvents = 600
)

// PhaseImage writes the phase of every event under every whole frequency from
// 20 to 500 Hz to dst, as [ImageRows] rows of len(times) values. For frequency
// f and time t the value is ((t·f) mod 1000)/1000 − 0.5: the part of a cycle,
// centred on zero as FPNET takes it. It panics if dst is too short.
//
// Times count to the nearest microsecond and the products are taken in
// integers, so moving all times by whole seconds changes no bit of the image.
func PhaseImage(dst []float32, times []float64) {
	n := len(times)
	dst = dst[: ImageRows*n : len(dst)]
	buffer := make([]uint64, min(n, ImageEvents))
	for first := 0; first < n; first += len(buffer) {
		phases := buffer[:min(n-first, len(buffer))]
		fill := wholePhaseRow
		for i, t := range times[first:][:len(phases)] {
			if phases[i] = partOfSecond(t); t != math.Floor(t) {
				fill = phaseRow
			}
		}
		for row := range ImageRows {
			fill(dst[row*n+first:], phases, uint64(ImageLowHz+row))
		}
	}
}

// partOfSecond returns how far into its second t lies, in units of 2⁻⁶⁴, so
// that a product overflows exactly where a phase wraps. Rounding up keeps a
// whole number of cycles from falling just short of the wrap.
func partOfSecond(t float64) uint64 {
	const second = 1_000_000 // microseconds
	whole := math.Floor(t)
	micros := (int64(whole)%1000*1000 + int64((t-whole)*1000+0.5)) % second
	part, _ := bits.Div64(uint64(micros+second)%second, second-1, second)
	return part
}

func centred(phase uint64) float32 { return float32(int32(phase>>32^1<<31)) * 0x1p-32 }

func phaseRow(dst []float32, phases []uint64, hz uint64) {
	dst = dst[:len(phases)]
	for i, phase := range phases {
		dst[i] = centred(phase * hz)
	}
}

// Whole milliseconds have only 1,000 phases, which their top ten bits tell
// apart. Looking them up is faster than converting them.
const wholeShift = 64 - 10

var wholePhases = sync.OnceValue(func() *[1 << 10]float32 {
	var table [1 << 10]float32
	for ms := range 1000 {
		phase := partOfSecond(float64(ms))
		table[phase>>wholeShift] = centred(phase)
	}
	return &table
})

func wholePhaseRow(dst []float32, phases []uint64, hz uint64) {
	table, i := wholePhases(), 0
	for ; i+8 <= len(phases); i += 8 {
		to, from := (*[8]float32)(dst[i:]), (*[8]uint64)(phases[i:])
		to[0] = table[from[0]*hz>>wholeShift]
		to[1] = table[from[1]*hz>>wholeShift]
		to[2] = table[from[2]*hz>>wholeShift]
		to[3] = table[from[3]*hz>>wholeShift]
		to[4] = table[from[4]*hz>>wholeShift]
		to[5] = table[from[5]*hz>>wholeShift]
		to[6] = table[from[6]*hz>>wholeShift]
		to[7] = table[from[7]*hz>>wholeShift]
	}
	phaseRow(dst[i:], phases[i:], hz)
}

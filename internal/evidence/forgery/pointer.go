package forgery

import "slices"

// PointerEvents is the unit of input that has a mark for every seriesStride events, each
// of the latest SeriesLength.
const (
	PointerEvents = "pointer events"
	SeriesLength  = 2 * markBits
	seriesStride  = markBits
)

// A Series has one positive number for each event, measured in bins. Each bit of a
// mark says whether the bin of every second event is odd.
type Series struct{ landed [2][]uint8 } // the even events, and the odd

// NewSeries prepares some bins to be observed.
func NewSeries(bins []float64) *Series {
	var s Series
	for i, bin := range bins {
		s.landed[i%2] = append(s.landed[i%2], uint8(int64(128*bin)))
	}
	return &s
}

// ObserveSeries is [Key.Observe] for the last of some events, which need twice
// [SeriesLength] before them as context. It marks each stretch of that length from the
// series that choose returns for where it starts, unless it is not distinctive.
func (key *Key) ObserveSeries(events, added int, choose func(start int) *Series, distinctive func(start int) bool, own *Sketch, others ...*Sketch) (replayed bool) {
	markAt := func(start int) mark { return key.parities((*[markBits]uint8)(choose(start).landed[start%2][start/2:])) }

	// A smooth series is much like itself an event or two later, which is no replay.
	var latest mark
	context := max(events-added, 0)
	if start := context - own.unmarked - SeriesLength; start >= 0 {
		latest = markAt(start)
	}
	for end := context + 1; end <= events; end++ {
		own.unmarked = min(own.unmarked+1, seriesStride)
		start := end - SeriesLength
		if start < 0 {
			continue
		}
		k, due := markAt(start), own.unmarked == seriesStride
		knows := func(s *Sketch) bool {
			return slices.ContainsFunc(s.marks, func(old mark) bool { return old.near(k, replayDistance) && (due || old != latest) })
		}
		known := knows(own) || slices.ContainsFunc(others, knows)
		if (known || due) && distinctive(start) {
			if replayed = replayed || known; due {
				own.add(k)
				own.unmarked, latest = 0, k
			}
		}
	}
	return replayed
}

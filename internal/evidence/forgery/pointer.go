package forgery

import (
	"encoding/binary"
	"slices"
)

// PointerEvents is the unit of input that has a mark for every seriesStride events, each
// of the latest SeriesLength.
const (
	PointerEvents = "pointer events"
	SeriesLength  = 2 * markBits
	seriesStride  = markBits
	SeriesContext = SeriesLength + seriesStride
)

// A Series has one positive number for each event, measured in bins. Each bit of a
// mark says whether the bin of every second event is odd.
type Series struct{ landed [2][]uint8 } // the even events, and the odd

// NewSeries returns one with room for some events.
func NewSeries(events int) *Series {
	return &Series{[2][]uint8{make([]uint8, (events+1)/2), make([]uint8, events/2)}}
}

// Set gives an event its number.
func (s *Series) Set(event int, bins float64) { s.landed[event&1][event>>1] = uint8(int64(128 * bins)) }

// ObserveSeries is [Key.Observe] for the last of some events, which need
// [SeriesContext] before them. It marks each stretch of that length from the
// series that choose returns for where it starts, unless it is not distinctive.
func (key *Key) ObserveSeries(events, added int, choose func(start int) *Series, distinctive func(start int) bool, own *Sketch, others ...*Sketch) (replayed bool) {
	markAt := func(start int) mark {
		var words [markWords]uint64
		landed := choose(start).landed[start%2][start/2:][:markBits]
		for i := range words {
			words[i] = binary.LittleEndian.Uint64(landed[8*i:])
		}
		return key.parities(&words)
	}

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
			for near := k.seek(s.marks, replayDistance); len(near) > 0; near = k.seek(near[1:], replayDistance) {
				if due || near[0] != latest {
					return true
				}
			}
			return false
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

package forgery

import "slices"

// PointerEvents is the unit of input that has a mark for every [SeriesLength] events.
const (
	PointerEvents = "pointer events"
	SeriesLength  = markBits
)

// ObserveSeries is [Key.Observe] for input that has one positive number for each event,
// measured in bins. Each bit of a mark says whether one event's bin is odd. Stretches
// of [SeriesLength] that are not distinctive, by where they start, are passed over.
// The added events need twice that many before them as context.
func (key *Key) ObserveSeries(bins []float64, added int, distinctive func(start int) bool, own *Sketch, others ...*Sketch) (replayed bool) {
	landed := make([]uint8, len(bins))
	for i, bin := range bins {
		landed[i] = uint8(int64(128 * bin))
	}
	markAt := func(start int) mark { return key.parities((*[markBits]uint8)(landed[start:])) }

	// A smooth series is much like itself an event or two later, which is no replay.
	var latest mark
	context := max(len(bins)-added, 0)
	if start := context - own.unmarked - SeriesLength; start >= 0 {
		latest = markAt(start)
	}
	for end := context + 1; end <= len(bins); end++ {
		own.unmarked = min(own.unmarked+1, SeriesLength)
		start := end - SeriesLength
		if start < 0 {
			continue
		}
		k, due := markAt(start), own.unmarked == SeriesLength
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

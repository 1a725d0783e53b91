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
func (key *Key) ObserveSeries(bins []float64, added int, distinctive func(start int) bool, own *Sketch, others ...*Sketch) (replayed bool) {
	landed := make([]uint8, len(bins))
	for i, bin := range bins {
		landed[i] = uint8(int64(128 * bin))
	}
	for end := max(len(bins)-added, 0) + 1; end <= len(bins); end++ {
		own.unmarked = min(own.unmarked+1, SeriesLength)
		start := end - SeriesLength
		if start < 0 {
			continue
		}
		k := key.parities((*[markBits]uint8)(landed[start:]))
		known := own.knows(k, replayDistance) || slices.ContainsFunc(others, func(other *Sketch) bool { return other.knows(k, replayDistance) })
		if due := own.unmarked == SeriesLength; (known || due) && distinctive(start) {
			if replayed = replayed || known; due {
				own.add(k)
				own.unmarked = 0
			}
		}
	}
	return replayed
}

package forgery

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// Entries is the unit of input that has one mark for each event.
const Entries = "entries"

// ObserveEntry adds an entry to own, and reports whether it is a near-copy of one
// in own or in others.
func (key *Key) ObserveEntry(keys timeline.Segment, own *Sketch, others ...*Sketch) bool {
	k := key.entryMark(keys)
	replayed := own.knows(k) || slices.ContainsFunc(others, func(other *Sketch) bool { return other.knows(k) })
	own.add(k)
	return replayed
}

// entryMark is made like any other mark, but from spans all over the entry, which are
// used several times if it is short. Its bins are narrower then, because a practised
// typist can repeat a few keys closely.
func (key *Key) entryMark(keys timeline.Segment) mark {
	n := len(keys)
	width := min(4*float64(n)-12, 48) // ms
	var halves [2]uint64
	for i, offset := range key.offsets {
		// The keys form a ring, in which each bit has its own first key and lag.
		from, lag := i*n/markBits, 1+i%min(n-1, maxLag)
		span := math.Abs(keys[(from+lag)%n].Press - keys[from].Press)
		halves[i/64] |= uint64((uint8(int64(128*span/width))+offset)>>7) << (i % 64)
	}
	return mark{halves[0], halves[1]}
}

// AutomatedEntry reports whether an entry is faster or more even than a person's.
func AutomatedEntry(keys timeline.Segment) bool {
	gaps := rhythmOf(keys).gaps
	slices.Sort(gaps)
	outliers := len(gaps) / 8
	shortest, longest := gaps[outliers], gaps[len(gaps)-1-outliers]
	return longest < 25 || longest-shortest <= min(float64(len(gaps)), 12)
}

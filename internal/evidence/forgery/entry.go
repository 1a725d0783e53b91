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
	// A practised typist can repeat a few keys closely, so a short copy must be closer.
	k, distance := key.entryMark(keys), min(2*len(keys)-3, 26)
	replayed := own.knows(k, distance) || slices.ContainsFunc(others, func(other *Sketch) bool { return other.knows(k, distance) })
	own.add(k)
	return replayed
}

// entryMark is made like any other mark, but from spans all over the entry, which are
// used several times if it is short. Each ms by which they differ changes about three bits.
func (key *Key) entryMark(keys timeline.Segment) mark {
	const width = 40 // of a bin, in ms
	n := len(keys)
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
	const fastest, evenest = 25, 20 // ms
	var r rhythm
	r.load(keys)
	gaps := r.gaps
	slices.Sort(gaps)
	outliers := len(gaps) / 10
	shortest, longest := gaps[outliers], gaps[len(gaps)-1-outliers]
	return longest < fastest || longest-shortest <= min(2*float64(len(gaps)), evenest)
}

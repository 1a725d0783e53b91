package forgery

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	recentMarks = 160 // the latest 4,000 keystrokes
	olderMarks  = 96
	markSize    = 16

	sketchVersion = 1
	headerSize    = 2

	// maxSketchSize is the most bytes in the binary form of a Sketch.
	maxSketchSize = headerSize + (recentMarks+olderMarks)*markSize
)

var errDamaged = errors.New("the replay sketch is damaged")

// A Sketch is a bounded summary of typing, by which a replay of it is known. It
// holds 6,400 keystrokes in full. Past that it keeps the latest 4,000 and an
// even sample of all before them, so a long replay of old typing is still
// likely to be known. The zero value is empty.
//
// A Sketch means something only under the [Key] that filled it. A copy shares
// storage with the original; merge into an empty one to get a separate copy.
type Sketch struct {
	marks    []mark // oldest first
	unmarked int    // keystrokes seen since the last mark
}

// Merge adds what other knows to m, as the more recent typing. What m already
// holds is not added twice, so a session may be merged again as it grows.
func (m *Sketch) Merge(other *Sketch) {
	for _, k := range other.marks {
		if !slices.Contains(m.marks, k) {
			m.add(k)
		}
	}
}

func (m *Sketch) add(k mark) {
	if len(m.marks) == recentMarks+olderMarks {
		// Dropping by a fixed random rank leaves every old mark the same chance to
		// stay, and no one without the key can type so as to get good ranks.
		dropped := 0
		for i, old := range m.marks[:olderMarks+1] {
			if old.rank() > m.marks[dropped].rank() {
				dropped = i
			}
		}
		m.marks = slices.Delete(m.marks, dropped, dropped+1)
	}
	m.marks = append(m.marks, k)
}

// Thin keeps an even sample of at most n marks.
func (m *Sketch) Thin(n int) {
	if len(m.marks) > n {
		cut := slices.SortedFunc(slices.Values(m.marks), func(a, b mark) int { return cmp.Compare(a.rank(), b.rank()) })[n].rank()
		m.marks = slices.DeleteFunc(m.marks, func(k mark) bool { return k.rank() >= cut })
	}
}

// knows reports whether a mark in m differs from k in at most so many bits.
func (m *Sketch) knows(k mark, distance int) bool { return len(k.seek(m.marks, distance)) > 0 }

// MarshalBinary returns the binary form of m. It never fails.
func (m Sketch) MarshalBinary() ([]byte, error) { return m.append(nil), nil }

func (m Sketch) append(b []byte) []byte {
	b = append(slices.Grow(b, headerSize+len(m.marks)*markSize), sketchVersion, byte(m.unmarked))
	for _, k := range m.marks {
		b = binary.LittleEndian.AppendUint64(b, k.low)
		b = binary.LittleEndian.AppendUint64(b, k.high)
	}
	return b
}

// UnmarshalBinary replaces m with the sketch in data. No data is an empty one.
func (m *Sketch) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) == 0:
		*m = Sketch{}
		return nil
	case data[0] != sketchVersion:
		return errors.New("the replay sketch has an unknown version")
	case len(data)%markSize != headerSize || len(data) > maxSketchSize || data[1] > seriesStride:
		return errDamaged
	}
	*m = Sketch{slices.Grow([]mark(nil), len(data)/markSize), int(data[1])}
	for b := range slices.Chunk(data[headerSize:], markSize) {
		m.marks = append(m.marks, mark{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])})
	}
	return nil
}

// A mark is the hash of markLength keystrokes in a row. The more alike two
// rhythms are, the fewer bits of their marks differ.
type mark struct{ low, high uint64 }

// seek returns the marks from the first that differs from k in at most so many bits.
func (k mark) seek(marks []mark, distance int) []mark {
	for i, other := range marks {
		// The first half rules out 99 marks in 100.
		if low := bits.OnesCount64(k.low ^ other.low); low <= distance && low+bits.OnesCount64(k.high^other.high) <= distance {
			return marks[i:]
		}
	}
	return nil
}

// rank returns a number that is as good as random, and fixed for the mark.
func (k mark) rank() uint64 { return (k.low ^ k.high) * 0x9e3779b97f4a7c15 }

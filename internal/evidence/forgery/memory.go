package forgery

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	recentMarks = 160 // the latest 4,000 keystrokes
	olderMarks  = 96
	markSize    = 16

	memoryVersion = 1
	headerSize    = 2

	// MaxMemorySize is the most bytes in the binary form of a Memory.
	MaxMemorySize = headerSize + (recentMarks+olderMarks)*markSize
)

// A Memory is a bounded sketch of the typing of an account or a session. It
// holds 6,400 keystrokes in full. Past that it keeps the latest 4,000 and an
// even sample of all before them, so a long replay of old typing is still
// likely to be known. The zero value is empty.
//
// A Memory means something only under the [Key] that filled it. A copy shares
// storage with the original; merge into an empty one to get a separate copy.
type Memory struct {
	marks    []mark // oldest first
	unmarked int    // keystrokes seen since the last mark
}

// Empty reports whether m knows no typing yet.
func (m *Memory) Empty() bool { return len(m.marks) == 0 }

// Merge adds what other knows to m, as the more recent typing. What m already
// holds is not added twice, so a session may be merged again as it grows.
func (m *Memory) Merge(other *Memory) {
	for _, k := range other.marks {
		if !slices.Contains(m.marks, k) {
			m.add(k)
		}
	}
}

func (m *Memory) add(k mark) {
	if len(m.marks) == recentMarks+olderMarks {
		// Dropping by a fixed lot leaves every old mark the same chance to stay,
		// and no one without the key can type so as to draw good lots.
		loser := 0
		for i, old := range m.marks[:olderMarks+1] {
			if old.lot() > m.marks[loser].lot() {
				loser = i
			}
		}
		m.marks = slices.Delete(m.marks, loser, loser+1)
	}
	m.marks = append(m.marks, k)
}

// knows reports whether a mark in m is near k.
func (m *Memory) knows(k mark) bool {
	for _, old := range m.marks {
		// The low half alone rules out nearly all.
		if low := bits.OnesCount64(old.low ^ k.low); low <= replayDistance && low+bits.OnesCount64(old.high^k.high) <= replayDistance {
			return true
		}
	}
	return false
}

// AppendBinary appends the binary form of m to b. It never fails.
func (m Memory) AppendBinary(b []byte) ([]byte, error) {
	b = append(slices.Grow(b, headerSize+len(m.marks)*markSize), memoryVersion, byte(m.unmarked))
	for _, k := range m.marks {
		b = binary.LittleEndian.AppendUint64(b, k.low)
		b = binary.LittleEndian.AppendUint64(b, k.high)
	}
	return b, nil
}

// MarshalBinary returns the binary form of m. It never fails.
func (m Memory) MarshalBinary() ([]byte, error) { return m.AppendBinary(nil) }

// UnmarshalBinary replaces m with the memory in data. No data is an empty one.
func (m *Memory) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) == 0:
		*m = Memory{}
		return nil
	case data[0] != memoryVersion:
		return errors.New("replay memory has an unknown version")
	case len(data)%markSize != headerSize || len(data) > MaxMemorySize || data[1] > markLength:
		return errors.New("replay memory is damaged")
	}
	*m = Memory{make([]mark, 0, len(data)/markSize+1), int(data[1])}
	for b := range slices.Chunk(data[headerSize:], markSize) {
		m.marks = append(m.marks, mark{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])})
	}
	return nil
}

// A mark is the sketch of markLength keystrokes in a row. The more alike two
// rhythms are, the fewer bits of their marks differ.
type mark struct{ low, high uint64 }

// lot returns a number that is as good as random, and fixed for the mark.
func (k mark) lot() uint64 { return (k.low ^ k.high) * 0x9e3779b97f4a7c15 }

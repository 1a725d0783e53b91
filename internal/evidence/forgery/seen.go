package forgery

import (
	"errors"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// Seen holds the replay sketches of a session or an account, by the unit of
// their input, such as keystrokes.
type Seen map[string]*Sketches

// Sketches keep the owner's input apart from the rest, so that no amount of a
// stranger's can push it out.
type Sketches struct {
	Owner, Other Sketch
	unit         string
}

// Of returns the sketches of a unit, which it adds if there are none.
func (s Seen) Of(unit string) *Sketches {
	if s[unit] == nil {
		s[unit] = &Sketches{unit: unit}
	}
	return s[unit]
}

// Merge adds what other knows to s, as the more recent input.
func (s Seen) Merge(other Seen) {
	for unit, sketches := range other {
		s.Of(unit).Owner.Merge(&sketches.Owner)
		s.Of(unit).Other.Merge(&sketches.Other)
	}
}

// Marks returns the number of hashes held.
func (s Seen) Marks() (n int) {
	for _, sketches := range s {
		n += len(sketches.Owner.marks) + len(sketches.Other.marks)
	}
	return n
}

// Promote counts the latest events as the owner's. The last mark also stays where
// it was, so that the next call stops there and leaves earlier input alone.
func (s *Sketches) Promote(events int) {
	count := events / markLength
	switch s.unit {
	case Entries:
		count = events
	case PointerEvents:
		count = events / seriesStride
	}
	marks := s.Other.marks
	first := len(marks)
	for first > max(len(marks)-count, 0) {
		if first--; slices.Contains(s.Owner.marks, marks[first]) {
			break
		}
	}
	s.Owner.Merge(&Sketch{marks: marks[first:]})
	if s.Other.marks = marks[:first]; 0 < first && first < len(marks) {
		s.Other.marks = append(s.Other.marks, marks[len(marks)-1])
	}
}

// The binary form is this byte, and then each unit's name and two sketches. Under
// sketchVersion it is one sketch, of keystrokes.
const seenVersion = 2

// Append appends the binary form of s.
func (s Seen) Append(b []byte) []byte {
	b = append(b, seenVersion)
	for _, unit := range slices.Sorted(maps.Keys(s)) {
		b = varint.AppendPart(varint.AppendPart(varint.AppendBytes(b, unit), s[unit].Owner.append), s[unit].Other.append)
	}
	return b
}

// ParseSeen reads the binary form. No data holds no sketches.
func ParseSeen(data []byte) (_ Seen, err error) {
	s := Seen{}
	switch {
	case len(data) == 0:
		return s, nil
	case data[0] != seenVersion:
		return s, s.Of("keystrokes").Owner.UnmarshalBinary(data)
	}
	for in := (varint.Reader{Rest: data[1:]}); len(in.Rest) > 0 && err == nil; {
		sketches := s.Of(string(in.Bytes()))
		if err = errors.Join(sketches.Owner.UnmarshalBinary(in.Bytes()), sketches.Other.UnmarshalBinary(in.Bytes())); in.Failed {
			err = errDamaged
		}
	}
	return s, err
}

package forgery

import (
	"errors"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// Seen holds the replay sketches of a session or an account, by the unit of
// their input, such as keystrokes. The zero value is empty.
type Seen struct {
	units []*Sketches // in order of unit
}

// Sketches keep the owner's input apart from the rest, so that no amount of a
// stranger's can push it out.
type Sketches struct {
	Owner, Other Sketch
	unit         string
}

func (s *Seen) search(unit string) (int, bool) {
	return slices.BinarySearchFunc(s.units, unit, func(s *Sketches, unit string) int { return strings.Compare(s.unit, unit) })
}

// Find returns the sketches of a unit, or nil.
func (s *Seen) Find(unit string) *Sketches {
	if i, found := s.search(unit); found {
		return s.units[i]
	}
	return nil
}

// Of returns the sketches of a unit, which it adds if there are none.
func (s *Seen) Of(unit string) *Sketches {
	i, found := s.search(unit)
	if !found {
		s.units = slices.Insert(s.units, i, &Sketches{unit: unit})
	}
	return s.units[i]
}

// Merge adds what other knows to s, as the more recent input.
func (s *Seen) Merge(other Seen) {
	for _, sketches := range other.units {
		s.Of(sketches.unit).Owner.Merge(&sketches.Owner)
		s.Of(sketches.unit).Other.Merge(&sketches.Other)
	}
}

// Marks returns the number of hashes held.
func (s *Seen) Marks() (n int) {
	for _, sketches := range s.units {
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
func (s *Seen) Append(b []byte) []byte {
	b = append(b, seenVersion)
	for _, u := range s.units {
		b = varint.AppendPart(varint.AppendPart(varint.AppendBytes(b, u.unit), u.Owner.append), u.Other.append)
	}
	return b
}

// ParseSeen reads the binary form. No data holds no sketches.
func ParseSeen(data []byte) (s Seen, err error) {
	switch {
	case len(data) == 0:
		return s, nil
	case data[0] != seenVersion:
		err = s.Of("keystrokes").Owner.UnmarshalBinary(data)
		return s, err
	}
	for in := (varint.Reader{Rest: data[1:]}); len(in.Rest) > 0 && err == nil; {
		sketches := s.Of(string(in.Bytes()))
		if err = errors.Join(sketches.Owner.UnmarshalBinary(in.Bytes()), sketches.Other.UnmarshalBinary(in.Bytes())); in.Failed {
			err = errDamaged
		}
	}
	return s, err
}

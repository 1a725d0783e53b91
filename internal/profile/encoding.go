package profile

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/timeline"
)

// A stored profile starts with the number of its format.
const (
	// The gob of a storedProfile, so the names of the fields must stay.
	gobFormat = 1

	// Packed parts: all the numbers, the sketch, and the planes of all the typing.
	packedFormat = 2
)

var errDamaged = errors.New("the profile is damaged")

type storedProfile struct {
	LastID  int
	Devices []storedDevice
	Lessons []storedLesson
	Sketch  []byte
}

type storedLesson struct {
	Source    Source
	Tentative bool
	Device    storedDevice
}

type storedDevice struct {
	ID       int
	Mode     decide.Mode
	LastUsed time.Time
	Given    int
	Starts   []int // of each segment of Typing
	Typing   timeline.Timeline

	Matched      timeline.Timeline
	MatchedGiven int
}

func (d *Device) stored() storedDevice {
	s := storedDevice{ID: d.ID, Mode: d.Mode, LastUsed: d.LastUsed, Given: d.given, Typing: d.Typing(), Matched: d.matched, MatchedGiven: d.matchedGiven}
	for _, run := range d.runs {
		s.Starts = append(s.Starts, run.start)
	}
	return s
}

func (s storedDevice) restore() (*Device, error) {
	if len(s.Starts) != len(s.Typing.Segments) {
		return nil, fmt.Errorf("%w: its runs do not add up", errDamaged)
	}
	d := &Device{ID: s.ID, Mode: s.Mode, LastUsed: s.LastUsed, reservoir: reservoir{given: s.Given}, matched: s.Matched, matchedGiven: s.MatchedGiven}
	touches := s.Typing.Touches
	for i, keys := range s.Typing.Segments {
		n := min(len(keys), len(touches))
		d.runs, touches = append(d.runs, run{s.Starts[i], keys, touches[:n]}), touches[n:]
	}
	return d, nil
}

// An encoder gathers a profile's numbers apart from its typing.
type encoder struct {
	numbers, typing []byte
	err             error
}

func (e *encoder) device(s storedDevice) {
	e.numbers = append(appendNumbers(e.numbers, s.ID, s.Given, s.MatchedGiven, len(s.Mode)), s.Mode...)
	e.numbers = binary.AppendUvarint(e.numbers, uint64(s.LastUsed.Unix()))
	e.numbers = appendNumbers(appendNumbers(e.numbers, len(s.Starts)), s.Starts...)
	for _, t := range []timeline.Timeline{s.Typing, s.Matched} {
		typing, err := t.AppendBinary(e.typing)
		e.numbers, e.typing, e.err = appendNumbers(e.numbers, len(typing)-len(e.typing)), typing, errors.Join(e.err, err)
	}
}

// MarshalBinary returns the profile's stored form.
func (p *Profile) MarshalBinary() ([]byte, error) {
	e := encoder{numbers: appendNumbers(nil, p.LastID, len(p.Devices), len(p.lessons))}
	for _, d := range p.Devices {
		e.device(d.stored())
	}
	for _, l := range p.lessons {
		tentative := 0
		if l.tentative {
			tentative = 1
		}
		e.numbers = appendNumbers(binary.AppendUvarint(e.numbers, uint64(l.source)), tentative)
		e.device(l.stored())
	}
	return appendPacked([]byte{packedFormat}, append([][]byte{e.numbers, p.Sketch}, splitPlanes(e.typing)...)...), e.err
}

func parsePacked(data []byte) (s storedProfile, _ error) {
	parts, ok := unpack(data, 2+planes)
	if !ok {
		return s, io.ErrUnexpectedEOF
	}
	in, typing := varint.Reader{Rest: parts[0]}, varint.Reader{Rest: joinPlanes([planes][]byte(parts[2:]))}
	device := func() storedDevice {
		d := storedDevice{ID: in.Number(), Given: in.Number(), MatchedGiven: in.Number(), Mode: decide.Mode(in.Bytes())}
		d.LastUsed = time.Unix(int64(in.UpTo(math.MaxUint64)), 0).UTC()
		for range in.Count() {
			d.Starts = append(d.Starts, in.Number())
		}
		for _, t := range []*timeline.Timeline{&d.Typing, &d.Matched} {
			if t.UnmarshalBinary(typing.Take(in.Number())) != nil {
				in.Fail()
			}
		}
		return d
	}
	s.LastID, s.Sketch = in.Number(), parts[1]
	devices, lessons := in.Count(), in.Count()
	for len(s.Devices) < devices && !in.Failed {
		s.Devices = append(s.Devices, device())
	}
	for len(s.Lessons) < lessons && !in.Failed {
		s.Lessons = append(s.Lessons, storedLesson{Source(in.UpTo(math.MaxUint64)), in.Number() == 1, device()})
	}
	if in.Failed {
		return s, io.ErrUnexpectedEOF
	}
	return s, nil
}

// Parse reads a profile's stored form. No bytes make an empty profile.
func Parse(data []byte) (_ *Profile, err error) {
	var stored storedProfile
	switch {
	case len(data) == 0:
	case data[0] == gobFormat:
		err = gob.NewDecoder(bytes.NewReader(data[1:])).Decode(&stored)
	case data[0] == packedFormat:
		stored, err = parsePacked(data[1:])
	default:
		return nil, fmt.Errorf("the profile is in format %d, which needs a later version of Tactus", data[0])
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	p := &Profile{LastID: stored.LastID, Sketch: stored.Sketch}
	for _, d := range stored.Devices {
		device, err := d.restore()
		if err != nil {
			return nil, err
		}
		p.Devices = append(p.Devices, device)
	}
	for _, l := range stored.Lessons {
		device, err := l.Device.restore()
		if err != nil {
			return nil, err
		}
		p.lessons = append(p.lessons, lesson{device, l.Source, l.Tentative})
	}
	return p, nil
}

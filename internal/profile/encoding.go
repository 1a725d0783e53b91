package profile

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/timeline"
)

// A stored profile is this byte and then the gob of a storedProfile. Fields may
// be added, but the names of those here are part of the format.
const formatVersion = 1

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
		return nil, errors.New("the profile is damaged: its runs do not add up")
	}
	d := &Device{ID: s.ID, Mode: s.Mode, LastUsed: s.LastUsed, reservoir: reservoir{given: s.Given}, matched: s.Matched, matchedGiven: s.MatchedGiven}
	touches := s.Typing.Touches
	for i, keys := range s.Typing.Segments {
		n := min(len(keys), len(touches))
		d.runs, touches = append(d.runs, run{s.Starts[i], keys, touches[:n]}), touches[n:]
	}
	return d, nil
}

// MarshalBinary returns the profile's stored form.
func (p *Profile) MarshalBinary() ([]byte, error) {
	stored := storedProfile{LastID: p.LastID, Sketch: p.Sketch}
	for _, d := range p.Devices {
		stored.Devices = append(stored.Devices, d.stored())
	}
	for _, l := range p.lessons {
		stored.Lessons = append(stored.Lessons, storedLesson{l.source, l.tentative, l.stored()})
	}
	data := bytes.NewBuffer([]byte{formatVersion})
	err := gob.NewEncoder(data).Encode(stored)
	return data.Bytes(), err
}

// Parse reads a profile's stored form. No bytes make an empty profile.
func Parse(data []byte) (*Profile, error) {
	if len(data) == 0 {
		return &Profile{}, nil
	}
	if data[0] != formatVersion {
		return nil, fmt.Errorf("the profile is in format %d, which needs a later version of Tactus", data[0])
	}
	var stored storedProfile
	if err := gob.NewDecoder(bytes.NewReader(data[1:])).Decode(&stored); err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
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

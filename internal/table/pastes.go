package table

import (
	"errors"
	"math"

	"github.com/tactus-auth/tactus/timeline"
)

var errPaste = errors.New("is not the length of a paste, or its row has no time")

// addPaste adds a row that has a count of pasted characters, and reports whether it has one.
func (r *reader) addPaste(p *part, row int) bool {
	characters := r.number(rolePasted, row)
	if math.IsNaN(characters) || characters == 0 {
		return false
	}
	paste := timeline.Paste{Time: r.number(rolePress, row), Characters: int(min(characters, timeline.MaxPaste+1))}
	if math.IsNaN(paste.Time) {
		paste.Time = r.number(roleTime, row)
	}
	if paste.Check() != nil || float64(paste.Characters) != characters {
		r.reject(row, r.layout.index[rolePasted], errPaste)
	} else {
		p.pastes = append(p.pastes, paste)
	}
	return true
}

// addPastes places a part's pastes among its typing, before that is added to the sample.
func (s *Sample) addPastes(p *part, typing timeline.Timeline) {
	for _, paste := range p.pastes {
		paste = typing.PasteAt(paste.Time, paste.Characters)
		if paste.After += s.Timeline.Len(); paste.After == s.Timeline.Len() && paste.After > 0 {
			// It opens a later clock, whose times mean nothing on the one before.
			paste.Time = s.Timeline.Tail(1).Segments[0][0].Press
		}
		s.Pastes = append(s.Pastes, paste)
	}
}

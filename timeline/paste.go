package timeline

import (
	"fmt"
	"math"
	"sort"
)

// A Paste is text that arrived without typing. Only its length is known.
type Paste struct {
	After      int     // the number of keystrokes before it
	Time       float64 // on the clock of the last of those, or else of the first keystroke
	Characters int
}

// MaxPaste is the most characters that a paste can have.
const MaxPaste = 1_000_000_000

// Check reports a time or a length that no paste can have.
func (p Paste) Check() error {
	if p.Characters < 1 || p.Characters > MaxPaste || !(math.Abs(p.Time) <= MaxTime) {
		return fmt.Errorf("a paste needs a time, and from 1 to %d characters", MaxPaste)
	}
	return nil
}

// PasteAt returns a paste that came at a time by the clock of t.
func (t Timeline) PasteAt(time float64, characters int) Paste {
	p := Paste{Time: time, Characters: characters}
	for _, keys := range t.Segments {
		p.After += sort.Search(len(keys), func(i int) bool { return keys[i].Press > time })
	}
	return p
}

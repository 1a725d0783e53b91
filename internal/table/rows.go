package table

import (
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// addRows adds keystrokes and events. A table may have the columns of both.
func (r *reader) addRows(p *part, from, to int) {
	if !r.layout.has(roleTime) && !r.layout.has(rolePasted) {
		r.addKeystrokes(p, from, to)
		return
	}
	for row := from; row < to; row++ {
		switch {
		case r.addPaste(p, row):
		case r.layout.has(roleTime) && math.IsNaN(r.number(rolePress, row)):
			r.addEvent(p, row)
		default:
			r.addKeystrokes(p, row, row+1)
		}
	}
}

func (r *reader) addKeystrokes(p *part, from, to int) {
	l := r.layout
	starts, ends := r.numbers[l.start], r.numbers[l.end()]
	before := len(p.keys)
	p.keys = slices.Grow(p.keys, to-from)
	if l.has(roleRelease) { // the usual case, made quick
		for row := from; row < to; row++ {
			p.keys = append(p.keys, timeline.Keystroke{Press: starts[row], Release: ends[row]})
		}
	} else {
		for row := from; row < to; row++ {
			p.keys = append(p.keys, l.keystroke(starts[row], r.number(roleHold, row)))
		}
	}
	if !r.layout.hasKeys() {
		return
	}
	// In JSON Lines, the earlier rows may have had no key.
	p.tags = append(p.tags, make([]timeline.Tag, before-len(p.tags))...)
	for row := from; row < to; row++ {
		p.tags = append(p.tags, r.tag(p, row, true))
	}
}

// A namedKey is what one value of the key column means.
type namedKey struct {
	name    string
	key     timeline.Key
	touched timeline.Key // On a drawn keyboard, where nothing is a modifier.
	isSide  bool         // "left" and the like: a button if the row has a position, and else an arrow key.
	isWheel bool         // "Scroll", whose down and up are directions.
}

// tag identifies the key of a row. If the row is a press on a drawn keyboard,
// it also adds a touch to p, and numbers it from one in the tag.
func (r *reader) tag(p *part, row int, isPress bool) timeline.Tag {
	if !r.layout.hasKeys() {
		return timeline.Tag{}
	}
	if r.layout.has(roleKeyCode) {
		return timeline.Tag{Key: r.codedKey(r.cell(roleKeyCode, row))}
	}
	named := r.namedKey(r.cell(roleKey, row))

	// A log of both keyboard and mouse leaves its keys' places blank or zero.
	x, y := r.number(roleX, row), r.number(roleY, row)
	placed := math.Abs(x)+math.Abs(y) > 0
	switch {
	case !placed && (isPress || len(p.touches) == 0), named.key == timeline.MouseButton:
		return timeline.Tag{Key: named.key}
	case named.name == "" && r.layout.isEvents():
		return timeline.Tag{}
	case !isPress:
		return timeline.Tag{Key: named.touched}
	}
	p.touches = append(p.touches, Touch{Key: named.name})
	for i, measure := range p.touches[len(p.touches)-1].measures() {
		*measure = r.number(roleX+role(i), row)
	}
	return timeline.Tag{Key: named.touched, Row: uint32(len(p.touches))}
}

func (r *reader) namedKey(cell []byte) *namedKey {
	named := r.keys[string(cell)]
	if named == nil {
		name := string(cell)
		named = &namedKey{
			name: strings.ToValidUTF8(name, "\uFFFD"), key: r.keyboard.Named(name), isSide: slices.Contains(buttonSides, fold(name)),
			isWheel: eventTypes[fold(name)].action == timeline.Scroll,
		}
		if named.touched = named.key; named.key == timeline.ModifierKey {
			named.touched = r.keyboard.Literal(name)
		}
		r.keys[name] = named
	}
	return named
}

package table

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// An eventType is what a value of the type column says happened, and to what.
type eventType struct {
	action timeline.PointerType
	source eventSource
}

type eventSource int

const (
	unknownSource eventSource = iota
	keyOrButton
	fromKeyboard
	fromPointer
	wholeClick
	otherSource
)

var eventTypes = func() map[string]eventType {
	types := map[string]eventType{}
	for t, names := range map[eventType]string{
		{timeline.ButtonDown, keyOrButton}:  "down press pressed d touchstart pointerdown",
		{timeline.ButtonUp, keyOrButton}:    "up release released u touchend pointerup",
		{timeline.ButtonDown, fromKeyboard}: "keydown keypressed",
		{timeline.ButtonUp, fromKeyboard}:   "keyup keyreleased",
		{timeline.ButtonDown, fromPointer}:  "mousedown",
		{timeline.ButtonUp, fromPointer}:    "mouseup",
		{timeline.Move, fromPointer}:        "move drag mousemove touchmove pointermove",
		{timeline.Scroll, fromPointer}:      "scroll wheel",
		{source: wholeClick}:                "click dblclick",
		{source: otherSource}:               "keypress input focus blur ignore",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = t
		}
	}
	return types
}()

var errEventType = errors.New("is not down, up, move or scroll")

// typeOf looks a cell up among the values that the user has mapped, and then the usual ones.
func (l *layout) typeOf(cell []byte) eventType {
	if l.types != nil {
		if t, ok := l.types[strings.ToLower(string(cell))]; ok {
			return t
		}
	}
	if t, ok := eventTypes[string(cell)]; ok {
		return t
	}
	return eventTypes[fold(string(cell))]
}

func (r *reader) addEvent(p *part, row int) {
	name := r.cell(roleType, row)
	t := r.layout.typeOf(name)
	// Some logs give the wheel as a button, with down or up for its direction.
	if t.source == keyOrButton && r.layout.hasPlaces() && r.namedKey(r.cell(roleKey, row)).isWheel {
		t = eventType{timeline.Scroll, fromPointer}
	}
	time, down := r.numbers[roleTime][row], t.action == timeline.ButtonDown
	switch {
	case t.source == unknownSource:
		r.reject(row, r.layout.index[roleType], errEventType)
	case t.source == wholeClick:
		r.report.Drops[timeline.Click]++
	case t.source == otherSource:
		r.report.Drops[timeline.NotKeystroke]++
	case t.source == fromPointer, t.source == keyOrButton && r.isButton(p, row):
		p.pointer = append(p.pointer, timeline.PointerEvent{
			Time: time, Type: t.action, X: r.number(roleX, row), Y: r.number(roleY, row),
			Pressure: r.number(rolePressure, row), Size: r.number(roleSize, row),
		})
	default:
		r.namesKeyboard = r.namesKeyboard || t.source == fromKeyboard
		p.events = append(p.events, timeline.Event{Time: time, Tag: r.tag(p, row, down), Down: down})
		if !down && len(p.touches) > 0 {
			r.addLift(p, row)
		}
	}
}

// addLift keeps where a finger lifted as its last move, if that is a new position.
func (r *reader) addLift(p *part, row int) {
	lift := timeline.PointerEvent{
		Time: r.numbers[roleTime][row], X: r.number(roleX, row), Y: r.number(roleY, row),
		Pressure: r.number(rolePressure, row), Size: r.number(roleSize, row),
	}
	liftsAt := func(x, y float64) bool { return lift.X == x && lift.Y == y }
	landed, moves := p.touches[len(p.touches)-1], len(p.pointer)
	placed := math.Abs(lift.X)+math.Abs(lift.Y) > 0
	if placed && !liftsAt(landed.X, landed.Y) && (moves == 0 || !liftsAt(p.pointer[moves-1].X, p.pointer[moves-1].Y)) {
		p.pointer = append(p.pointer, lift)
	}
}

// isButton reports whether a row that says only down or up is a pointer's.
func (r *reader) isButton(p *part, row int) bool {
	x, y := r.number(roleX, row), r.number(roleY, row)
	// Zeros stand for no position, unless the pointer really is in that corner.
	placed := math.Abs(x)+math.Abs(y) > 0
	if last := len(p.pointer) - 1; last >= 0 && p.pointer[last].X == x && p.pointer[last].Y == y {
		placed = true
	}
	name := r.cell(roleKey, row)
	switch {
	case len(r.cell(roleKeyCode, row)) > 0:
		return r.tag(p, row, false).Key == timeline.MouseButton
	case len(name) == 0:
		return placed
	}
	named := r.namedKey(name)
	return named.key == timeline.MouseButton || placed && named.isSide
}

var buttonSides = []string{"left", "middle", "right"}

// inferButtons handles a file with neither keys nor positions, whose rows do not
// tell a button from a key. If most rows are moves, presses are buttons.
func (r *reader) inferButtons(parts []*part) {
	if r.layout.hasKeys() || r.layout.has(roleX) || r.namesKeyboard {
		return
	}
	excessMoves := 0
	for _, p := range parts {
		excessMoves += len(p.pointer) - len(p.events)
	}
	if excessMoves <= 0 {
		return
	}
	for _, p := range parts {
		for _, e := range p.events {
			nan := math.NaN()
			button := timeline.PointerEvent{Time: e.Time, Type: timeline.ButtonUp, X: nan, Y: nan, Pressure: nan, Size: nan}
			if e.Down {
				button.Type = timeline.ButtonDown
			}
			p.pointer = append(p.pointer, button)
		}
		if p.events != nil {
			slices.SortStableFunc(p.pointer, byTime)
		}
		p.events = nil
	}
}

// looksSwapped reports whether keys and buttons tend to start by coming up,
// and spend longer down than up. Real typing does the reverse.
func looksSwapped(parts []*part) bool {
	const perPart, enough, few = 512, 4096, 8
	var whileDown, whileUp []float64
	startUp := 0
	for _, p := range parts {
		events := slices.Clone(p.events[:min(len(p.events), perPart)])
		for _, e := range p.pointer {
			if e.Type >= timeline.ButtonDown && len(events) < 2*perPart {
				events = append(events, timeline.Event{Time: e.Time, Tag: timeline.Tag{Key: timeline.MouseButton}, Down: e.Type == timeline.ButtonDown})
			}
		}
		slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.Time, b.Time) })
		latest := map[timeline.Key]timeline.Event{}
		for _, e := range events {
			switch before, seen := latest[e.Tag.Key]; {
			case !seen && e.Down:
				startUp--
			case !seen:
				startUp++
			case before.Down && !e.Down:
				whileDown = append(whileDown, e.Time-before.Time)
			case !before.Down && e.Down:
				whileUp = append(whileUp, e.Time-before.Time)
			}
			latest[e.Tag.Key] = e
		}
		if len(whileUp) > enough {
			break
		}
	}
	if len(whileUp) < few || startUp <= 0 {
		return false
	}
	// With keys, a short log may never press one twice.
	return len(whileDown) == 0 || quantile(whileDown, 0.9) > 1.25*quantile(whileUp, 0.9)
}

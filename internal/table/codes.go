package table

import (
	"fmt"
	"math"

	"github.com/tactus-auth/tactus/timeline"
)

// The sets of key codes that are known. Windows numbers keys as browsers do.
const (
	browserCodes = "browser"
	linuxCodes   = "linux"
)

// codeCounts counts the rows that have each small key code. All larger ones share the last.
type codeCounts [256]int

// codedKey returns the key that a cell of the keycode column stands for.
func (r *reader) codedKey(cell []byte) timeline.Key {
	number, err := r.notation.parse(cell)
	if err != nil || !(number >= 0 && number < math.MaxInt32/2) {
		return r.namedKey(cell).key
	}
	code := int(number)
	if r.layout.mapping.options[roleKeyCode] != linuxCodes {
		r.codes[min(code, len(r.codes)-1)]++
		return r.keyboard.Coded(code)
	}
	switch code { // as in linux/input-event-codes.h
	case 0:
		return timeline.UnknownKey
	case 29, 42, 54, 56, 58, 69, 70, 97, 100, 125, 126, 464:
		return timeline.ModifierKey
	case 272, 273, 274, 275, 276:
		return timeline.MouseButton
	}
	const pastBrowserCodes = 256
	return r.keyboard.Coded(pastBrowserCodes + code)
}

// rareCodes are unassigned in browsers, or are keys such as Pause and Print. On
// Linux, macOS, Android and USB they are common letters.
var rareCodes = []int{3, 7, 10, 11, 12, 14, 15, 19, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31, 41, 42, 43, 44, 47}

// checkCodes refuses key codes of another set, whose letters would be dropped as modifiers.
func (r *reader) checkCodes() error {
	all, rare, kinds := 0, 0, 0
	for _, n := range r.codes {
		all += n
	}
	for _, code := range rareCodes {
		rare, kinds = rare+r.codes[code], kinds+min(r.codes[code], 1)
	}
	l := r.layout
	if 10*rare <= all || kinds < 3 || !l.has(roleKeyCode) || l.mapping.options[roleKeyCode] != "" {
		return nil
	}
	name := l.nameOf(roleKeyCode)
	cause := fmt.Sprintf("the codes in %q are not a browser's or Windows's, so modifiers cannot be told from letters", name)
	// Space is the commonest key. It is 57 on Linux and 65 in X11, whose 57 is N.
	if 20*r.codes[57] > all && r.codes[57] > r.codes[65] {
		return misfit{fmt.Errorf("%s; they look like Linux's", cause), l.columns.with(roleKeyCode, name, linuxCodes)}
	}
	return misfit{fmt.Errorf("%s; unless they are Linux's (keycode=%s:linux), read them as names, which keeps every key", cause, name),
		l.columns.with(roleKeyCode, "", "").with(roleKey, name, "")}
}

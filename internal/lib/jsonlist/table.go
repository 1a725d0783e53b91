package jsonlist

import "bytes"

// A table is a list of lists of plain numbers, such as [[1.5, 2], [-3, 4]], which is what
// nearly all of a large request is. A state machine checks one ten times as fast as
// encoding/json does. Any other list is valid or not by the usual, slower means.

// The machine's states. Each is also the offset of its successor's bits in a transition.
const (
	failed = stateBits * iota
	beforeRow
	beforeNumber
	afterMinus
	afterZero
	inWhole
	afterPoint
	inFraction
	afterRow
	ended

	stateBits = 6
	stateMask = 1<<stateBits - 1
)

// transitions holds, for each byte, the state that it leads to from every other.
var transitions = func() (t [256]uint64) {
	on := func(bytes string, to uint64, from ...int) {
		for _, b := range []byte(bytes) {
			for _, state := range from {
				t[b] |= to << state
			}
		}
	}
	const digits = "0123456789"
	on("[", beforeNumber, beforeRow)
	on(" ", beforeRow, beforeRow)
	on(" ", beforeNumber, beforeNumber)
	on("-", afterMinus, beforeNumber)
	on(digits[:1], afterZero, beforeNumber, afterMinus)
	on(digits[1:], inWhole, beforeNumber, afterMinus)
	on(digits, inWhole, inWhole)
	on(".", afterPoint, afterZero, inWhole)
	on(digits, inFraction, afterPoint, inFraction)
	on(",", beforeNumber, afterZero, inWhole, inFraction)
	on("]", afterRow, afterZero, inWhole, inFraction)
	on(",", beforeRow, afterRow)
	on("]", ended, afterRow)
	for b := range t {
		t[b] |= ended << ended
	}
	return t
}()

// tableLength returns the length of the table with which text starts, or else zero.
func tableLength(text []byte) int {
	if !bytes.HasPrefix(text, []byte("[[")) {
		return 0
	}
	const block = 32
	state, at := uint64(beforeRow), 1
	for ; at < len(text) && state&stateMask != failed; at += block {
		for _, b := range text[at:min(at+block, len(text))] {
			state = transitions[b] >> (state & stateMask)
		}
		if state&stateMask == ended {
			return at - 1 + bytes.Index(text[at-1:], []byte("]]")) + len("]]")
		}
	}
	return 0
}

// IsTable reports whether text is a table, and so valid JSON.
func IsTable(text []byte) bool { return len(text) > 0 && tableLength(text) == len(text) }

// WithoutTables returns an object in which some fields' tables are empty lists. The
// object need not be valid JSON, and the result is valid only if it is.
func WithoutTables(object []byte, unwanted func(name string) bool) []byte {
	var short []byte
	copied := 0
	for name, value := range Fields(object) {
		if unwanted(name) && IsTable(value) {
			at := cap(object) - cap(value)
			short, copied = append(append(short, object[copied:at]...), "[]"...), at+len(value)
		}
	}
	if short == nil {
		return object
	}
	return append(short, object[copied:]...)
}

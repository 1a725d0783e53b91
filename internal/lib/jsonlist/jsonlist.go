// Package jsonlist reads long JSON lists without allocating. encoding/json builds the
// whole of a list before its caller can refuse it, at many times the size of its text.
//
// Except in [Valid], the text must be valid JSON. Other text gives no panic, but no useful
// answer either.
package jsonlist

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"strconv"
)

// Valid reports whether text is a JSON list, or null, which counts as an empty one.
func Valid(text []byte) bool { return json.Valid(text) && (Is(text) || IsNull(text)) }

// Is reports whether a value is a list.
func Is(value []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(value), []byte("[")) }

// IsNull reports whether a value is null.
func IsNull(value []byte) bool { return string(bytes.TrimSpace(value)) == "null" }

// Items yields the values of a list, or an object's names and values in turn.
func Items(value []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		depth, start, quoted := 0, 0, false
		for i := 0; i < len(value); i++ {
			switch c := value[i]; {
			case quoted && c == '\\':
				i++
			case quoted || c == '"':
				quoted = quoted != (c == '"')
			case c == '[' || c == '{':
				if depth++; depth == 1 {
					start = i + 1
				}
			case c == ',' || c == ':' || c == ']' || c == '}':
				if depth == 1 {
					if item := bytes.TrimSpace(value[start:i]); len(item) > 0 && !yield(item) {
						return
					}
					start = i + 1
				}
				if c == ']' || c == '}' {
					depth--
				}
			}
		}
	}
}

// Len counts the values of a list.
func Len(list []byte) (n int) {
	for range Items(list) {
		n++
	}
	return n
}

// Numbers reads a list of numbers into the start of to, with NaN for null, and returns how
// many there were. It returns -1 for any other value, or if there is too little room.
func Numbers(value []byte, to []float64) (n int) {
	if !Is(value) {
		return -1
	}
	for item := range Items(value) {
		number, err := math.NaN(), error(nil)
		if item[0] == '-' || item[0] >= '0' && item[0] <= '9' {
			number, err = strconv.ParseFloat(string(item), 64)
		} else if !IsNull(item) {
			return -1
		}
		if err != nil || n == len(to) {
			return -1
		}
		to[n] = number
		n++
	}
	return n
}

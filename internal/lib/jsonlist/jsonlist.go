// Package jsonlist reads long JSON lists without allocating. encoding/json builds the
// whole of a list before its caller can refuse it, at many times the size of its text.
//
// Except in [Valid], [IsTable] and [WithoutTables], the text must be valid JSON. Other text
// gives no panic, but no useful answer either.
package jsonlist

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"strconv"
)

// Valid reports whether text is a JSON list, or null, which counts as an empty one.
func Valid(text []byte) bool { return IsTable(text) || json.Valid(text) && (Is(text) || IsNull(text)) }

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
			case c-'-' <= '9'-'-': // part of a number, as most bytes are
			case quoted && c == '\\':
				i++
			case quoted || c == '"':
				quoted = quoted != (c == '"')
			case c == '[' || c == '{':
				if depth++; depth == 1 {
					start = i + 1
				} else if depth == 2 {
					if n := tableLength(value[i:]); n > 0 {
						i, depth = i+n-1, 1
					}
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

// Fields yields the names and values of an object.
func Fields(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		name, isName := "", true
		for item := range Items(object) {
			switch {
			case !isName:
				if !yield(name, item) {
					return
				}
			case bytes.Contains(item, []byte(`\`)):
				name = unescape(item)
			default:
				name = string(bytes.Trim(item, `"`))
			}
			isName = !isName
		}
	}
}

func unescape(quoted []byte) (text string) {
	_ = json.Unmarshal(quoted, &text) // it is valid
	return text
}

// Numbers reads a list of numbers into the start of to, with NaN for null, and returns how
// many there were. It returns -1 for any other value, or if there is too little room.
func Numbers(value []byte, to []float64) (n int) {
	value = bytes.TrimSpace(value)
	if len(value) < len("[]") || value[0] != '[' {
		return -1
	}
	// Cutting at a comma within a value leaves a part that is no number.
	for rest := bytes.TrimSpace(value[1 : len(value)-1]); len(rest) > 0; n++ {
		if n == len(to) {
			return -1
		}
		if number, length := plainNumber(rest); length > 0 {
			to[n], rest = number, rest[length:]
			continue
		}
		var item []byte
		item, rest, _ = bytes.Cut(rest, []byte(","))
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(item)), 64)
		if IsNull(item) {
			number = math.NaN()
		} else if err != nil {
			return -1
		}
		to[n] = number
	}
	return n
}

// plainNumber reads the usual kind of number and any comma after it, at a third of the
// cost of [strconv.ParseFloat], or else returns no length. With up to 15 digits both sides
// of the division are exact, so it rounds just as that does.
func plainNumber(text []byte) (_ float64, length int) {
	const longest = 15
	digits, point := 0, -1
	var whole int64
	for ; length < len(text) && text[length] != ','; length++ {
		switch c := text[length]; {
		case c >= '0' && c <= '9' && digits < longest:
			whole, digits = 10*whole+int64(c-'0'), digits+1
		case c == '.':
			point = digits
		default:
			return 0, 0
		}
	}
	if point < 0 {
		point = digits
	}
	return float64(whole) / math.Pow10(digits-point), min(length+1, len(text))
}

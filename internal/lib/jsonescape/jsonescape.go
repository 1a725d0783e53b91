// Package jsonescape finds the escapes that encoding/json replaces with U+FFFD,
// which would make two different names the same.
package jsonescape

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf16"
)

const escapeBytes = len(`\u0000`)

// HasLoneSurrogate reports whether JSON text escapes only one half of a UTF-16 pair.
func HasLoneSurrogate(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return false
		}
		text = text[i:]
		switch first := escapedRune(text); {
		case !utf16.IsSurrogate(first):
			text = text[min(2, len(text)):] // the second byte may be an escaped backslash
		case utf16.DecodeRune(first, escapedRune(text[escapeBytes:])) == unicode.ReplacementChar:
			return true
		default:
			text = text[2*escapeBytes:]
		}
	}
}

// escapedRune returns the value of the \uXXXX that text starts with, or else zero.
func escapedRune(text []byte) rune {
	if len(text) < escapeBytes || !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0
	}
	value, _ := strconv.ParseUint(string(text[2:escapeBytes]), 16, 16) // zero if it is not hexadecimal
	return rune(value)
}

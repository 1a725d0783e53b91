package server

import (
	"bytes"
	"net/http"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// checkText refuses a request whose path, account header or body is not valid
// Unicode. encoding/json would replace each bad character with U+FFFD, and two
// different names would then share an account. Other headers are not checked,
// since a proxy forwards the site's own cookies, in whatever encoding they have.
func checkText(r *http.Request, body []byte) error {
	switch {
	case !utf8.ValidString(r.URL.Path):
		return huma.Error422UnprocessableEntity("the path is not percent-encoded UTF-8")
	case !utf8.ValidString(r.Header.Get("X-Tactus-Account")):
		return huma.Error422UnprocessableEntity("the header X-Tactus-Account is not UTF-8")
	case !utf8.Valid(body):
		return huma.Error422UnprocessableEntity("the body is not UTF-8")
	case hasLoneSurrogate(body):
		return huma.Error422UnprocessableEntity(`the body has an escape from \ud800 to \udfff that is not part of a surrogate pair`)
	}
	return nil
}

const escapeBytes = len(`\u0000`)

// hasLoneSurrogate reports whether JSON text escapes only one half of a UTF-16 pair.
func hasLoneSurrogate(text []byte) bool {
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

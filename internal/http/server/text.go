package server

import (
	"net/http"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/internal/lib/jsonescape"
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
	case jsonescape.HasLoneSurrogate(body):
		return huma.Error422UnprocessableEntity(`the body has an escape from \ud800 to \udfff that is not part of a surrogate pair`)
	}
	return nil
}

package server

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/web"
)

func TestKeyboardIsServed(t *testing.T) {
	s := newService(t, tactus.Policy{})
	if body, _ := s.want(http.StatusOK, "GET /tactus-keyboard.mjs", ""); !bytes.Equal([]byte(body), web.Keyboard) {
		t.Error("the script differs")
	}
	for encoding, magic := range map[string]string{"gzip, br": "\x1f\x8b", "identity": "\x00asm"} {
		body, header := s.want(http.StatusOK, "GET /tactus-keyboard.wasm", "", "Accept-Encoding", encoding)
		if !strings.HasPrefix(body, magic) || header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("for %s, the WebAssembly begins %.4q with %v", encoding, body, header)
		}
	}
}

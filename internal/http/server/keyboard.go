package server

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/web"
)

// routeKeyboard serves the keyboard for pages.
func (s *Server) routeKeyboard() {
	s.mux.Handle("GET /tactus-keyboard.mjs", script(web.Keyboard, "text/javascript"))
	s.mux.HandleFunc("GET /tactus-keyboard.wasm", serveWasm)
}

// plainWasm is unpacked once, since anyone may ask for it any number of times.
var plainWasm = sync.OnceValue(func() []byte {
	return must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(web.KeyboardWasmGzip)))))
})

// serveWasm needs no HTTP caching: the keyboard keeps its own copy of each version.
func serveWasm(w http.ResponseWriter, r *http.Request) {
	h, body := w.Header(), web.KeyboardWasmGzip
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		h.Set("Content-Encoding", "gzip")
	} else {
		body = plainWasm()
	}
	h.Set("Content-Type", "application/wasm")
	h.Set("Access-Control-Allow-Origin", "*")
	_, _ = w.Write(body) // The client has gone.
}

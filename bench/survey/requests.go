//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/timeline"
)

var (
	batch  = size{20, "keystrokes"}
	sample = size{500, "keystrokes"}
)

type object = map[string]any

// requests go straight to the handler; bench/load adds the sockets.
func (f *fixture) requests() []job {
	plain := func(route string, body any) job {
		return f.call(false, route, size{}, func(int) func() { return f.request(route, body, visit{}) })
	}
	typed := func(headline bool, route string) job {
		return f.call(headline, route, sample, func(n int) func() {
			p := f.account(620)
			return f.request(route, object{"keys": pairs(f.keys(p, n))}, visit{person: p})
		})
	}
	account := func(route string) job {
		return f.call(false, route, keystrokes, func(n int) func() { return f.request(route, nil, visit{person: f.account(n)}) })
	}
	session := func(headline bool, route string) job {
		return f.call(headline, route, sample, func(n int) func() { return f.request(route, nil, f.visit(n, 0)) })
	}
	return []job{
		f.call(true, "POST /v1/events", batch, func(n int) func() {
			v := f.visit(300, n)
			return f.request("POST /v1/events", object{"token": v.Token, "seq": 1, "keys": pairs(v.next)}, v)
		}),
		f.call(false, "POST /v1/presses", size{}, func(int) func() {
			v, presses := f.visit(1, 0), []object{}
			for _, p := range f.people.Presses(int(v.person), 0, 1000) {
				presses = append(presses, object{"key": p.Key, "x": p.X, "y": p.Y, "hold_ms": p.Hold})
			}
			return f.request("POST /v1/presses", object{"token": v.Token, "presses": presses}, v)
		}),
		plain("POST /v1/sessions", object{"account": person(1).String()}),
		session(true, "GET /v1/sessions/{id}"),
		session(false, "GET /v1/sessions/{id}/history"),
		session(false, "GET /v1/sessions/{id}/authorship"),
		session(false, "GET /v1/auth"),
		session(false, "POST /v1/sessions/{id}/confirm"),
		session(false, "POST /v1/sessions/{id}/reject"),
		session(false, "DELETE /v1/sessions/{id}"),
		f.call(false, "GET /v1/sessions", size{20, "sessions"}, func(n int) func() {
			return f.request(fmt.Sprint("GET /v1/sessions?limit=", n), nil, f.visit(300, 0))
		}),
		typed(true, "POST /v1/accounts/{name}/enroll"),
		typed(true, "POST /v1/accounts/{name}/verify"),
		typed(false, "POST /v1/accounts/{name}/authorship"),
		typed(true, "POST /v1/identify"),
		account("GET /v1/accounts/{name}"),
		account("GET /v1/accounts/{name}/export"),
		account("DELETE /v1/accounts/{name}/devices/1"),
		account("DELETE /v1/accounts/{name}"),
		plain("GET /healthz", nil),
		plain("GET /readyz", nil),
		plain("GET /metrics", nil),
		plain("GET /openapi.json", nil),
		plain("GET /tactus.js", nil),
		plain("GET /tactus-keyboard.wasm", nil),
	}
}

// request prepares a call about a visit or its person.
func (f *fixture) request(route string, body any, v visit) func() {
	method, path, _ := strings.Cut(strings.NewReplacer("{id}", v.ID, "{name}", v.person.String()).Replace(route), " ")
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		f.check(nil, err)
	}
	r := httptest.NewRequestWithContext(f.ctx, method, path, bytes.NewReader(text))
	r.Header.Set("Authorization", "Bearer "+apiKey)
	r.Header.Set("Accept-Encoding", "gzip")
	r.Header.Set("X-Tactus-Account", v.person.String())
	r.Header.Set("X-Tactus-Proof", v.proof)
	r.AddCookie(&http.Cookie{Name: server.DefaultCookie, Value: v.ID})
	return func() {
		answer := httptest.NewRecorder()
		f.server.ServeHTTP(answer, r)
		// A challenge is a verdict, and now and then a simulated typist is taken for a machine.
		judged := strings.HasPrefix(path, "/v1/auth") && answer.Code == http.StatusUnauthorized || answer.Code == http.StatusUnprocessableEntity && strings.Contains(answer.Body.String(), `"reasons"`)
		if answer.Code >= http.StatusBadRequest && !judged {
			f.check(nil, fmt.Errorf("status %d: %s", answer.Code, answer.Body))
		}
	}
}

// pairs has the precision that the collector sends.
func pairs(keys []timeline.Keystroke) [][2]json.Number {
	list := make([][2]json.Number, len(keys))
	for i, k := range keys {
		list[i] = [2]json.Number{json.Number(fmt.Sprintf("%.1f", k.Press)), json.Number(fmt.Sprintf("%.1f", k.Release))}
	}
	return list
}

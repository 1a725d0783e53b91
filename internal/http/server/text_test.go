package server

import (
	"encoding/json"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestNamesThatAreNotUnicodeAreRefused(t *testing.T) {
	s := newService(t, tactus.Policy{})
	session := must.Have(s.StartSession(t.Context(), "m\uFFFDller", true))(t)
	for _, name := range []string{
		"m\xfcller", "m\xf6ller", "\xed\xa0\x80",
		`m\ud800ller`, `m\uDC00ller`, `\ud800`, `\ud800\ud800`, `\ude00\ud83d`, `\ud83d\u0041`, `\\\ud800`, `\ud83d\ude00\ude00`,
	} {
		s.want(422, "POST /v1/sessions", `{"account": "`+name+`"}`, withKey...)
		s.want(422, "POST /v1/events", `{"token": "`+session.Token+`", "stream": "`+name+`", "seq": 0, "keys": []}`)
	}
	const account = "/v1/accounts/m%FCller"
	for _, call := range []string{"GET " + account, "GET " + account + "/export", "DELETE " + account, "DELETE " + account + "/devices/1"} {
		s.want(422, call, "", withKey...)
	}
	for _, call := range []string{"/enroll", "/verify"} {
		s.want(422, "POST "+account+call, `{"keys": [[1, 2]]}`, withKey...)
	}
	authorize := func(status int, account string) {
		s.want(status, "GET /v1/auth", "", append([]string{"Cookie", "other=\xfc; tactus_session=" + session.ID, "X-Tactus-Account", account}, withKey...)...)
	}
	authorize(422, "m\xfcller")
	authorize(204, "m\uFFFDller")
	s.want(400, "POST /v1/events", `"\`)
	s.want(400, "POST /v1/events", `"\ud8`)

	if _, err := s.StartSession(t.Context(), "m\xfcller", false); err == nil {
		t.Error("the client started a session for a name in Latin-1")
	}
	if s.AddBatch(t.Context(), client.Batch{Token: session.Token, Stream: "\xfc"}) == nil {
		t.Error("the client sent a stream's name in Latin-1")
	}
	if live := must.Have(s.server.Engine.Sessions(t.Context(), "", 100))(t).Sessions; len(live) != 1 {
		t.Errorf("there are %d sessions, want 1", len(live))
	}
}

func TestEscapedNamesArriveWhole(t *testing.T) {
	s := newService(t, tactus.Policy{})
	for written, want := range map[string]string{`m\u00fcller`: "müller", `\ud83d\uDE00`: "😀", `corp\\ud800`: `corp\ud800`, `\ufffd`: "\uFFFD"} {
		var session client.NewSession
		answer, _ := s.want(201, "POST /v1/sessions", `{"account": "`+written+`"}`, withKey...)
		must.Succeed(t, json.Unmarshal([]byte(answer), &session))
		if got := must.Have(s.CheckSession(t.Context(), session.ID, 0))(t).Account; got != want {
			t.Errorf("%s names %q, want %q", written, got, want)
		}
	}
}

package server

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// newProxy returns a function that asks about a visit on a known browser, which only
// the level low allows, and checks the answer's status and location.
func newProxy(t *testing.T) (ask func(answer, call string, headers ...string), proof func() string) {
	s := newSite(t)
	b := s.browser()
	b.signIn(true)
	session := b.signIn(false)
	return func(answer, call string, headers ...string) {
		t.Helper()
		method, path, _ := strings.Cut(call, " ")
		r, w := httptest.NewRequest(method, path, strings.NewReader("the visitor's \xff")), httptest.NewRecorder()
		for pair := range slices.Chunk(slices.Concat(headers, withKey, []string{accountHeader, "ann", "Cookie", "tactus_session=" + session.ID}), 2) {
			r.Header.Add(pair[0], pair[1])
		}
		s.server.ServeHTTP(w, r)
		if got := strings.TrimSpace(http.StatusText(w.Code) + " " + w.Header().Get("Location")); got != answer {
			t.Errorf("%s: got %s, want %s: %s", call, got, answer, w.Body)
		}
	}, func() string { return b.proof(session).(string) }
}

func TestAuthAtALevelNeedsAProof(t *testing.T) {
	ask, proof := newProxy(t)
	ask("Unauthorized", "GET /v1/auth/low")
	ask("OK", "GET /v1/auth/low", proofHeader, proof())
	ask("Unauthorized", "GET /v1/auth/normal", proofHeader, proof())
	ask("Unprocessable Entity", "GET /v1/auth/lowest", proofHeader, proof())

	inCookie := []string{"Cookie", "other=1", "Cookie", proofCookie + "=" + proof()}
	ask("OK", "GET /v1/auth/low", inCookie...)
	ask("Unauthorized", "GET /v1/auth/low", inCookie...)
}

// Envoy keeps the visitor's method, appends their path and query, and allows only on 200.
func TestAuthIgnoresWhatTheVisitorAppends(t *testing.T) {
	ask, proof := newProxy(t)
	for _, method := range []string{"GET", "HEAD", "POST", "DELETE", "OPTIONS", "PROPFIND"} {
		ask("OK", method+" /v1/auth/low/orders/caf%E9?fresh=true&page=2", proofHeader, proof())
	}
	for _, rest := range []string{"?level=low", "/low", "/%2e%2e/low", "/..%2Flow"} {
		ask("Unauthorized", "GET /v1/auth/high"+rest, proofHeader, proof())
	}
	ask("Temporary Redirect /v1/sessions", "GET /v1/auth/high/../../sessions") // which a proxy hands to the visitor, without the key
}

func TestAuthRedirectsAChallengeIfAsked(t *testing.T) {
	ask, proof := newProxy(t)
	redirecting := []string{challengeHeader, "/challenge", "X-Forwarded-Uri", "/forwarded?a=1"}
	ask("Temporary Redirect /challenge/forwarded?a=1", "GET /v1/auth/high", redirecting...)
	ask("Temporary Redirect /challenge/a%2Fb?c=%2F", "POST /v1/auth/high/a%2Fb?c=%2F", redirecting...)
	ask("OK", "GET /v1/auth/low", append(redirecting, proofHeader, proof())...)
}

func TestAuthWithoutALevelTakesWhatCaddyForwards(t *testing.T) {
	s := newSite(t)
	r, w := httptest.NewRequest(http.MethodGet, "/v1/auth?page=2", nil), httptest.NewRecorder()
	r.Header = http.Header{
		"Authorization": {"Bearer " + testKey}, accountHeader: {"ann"},
		"Cookie": {"other=1", "tactus_session=" + s.start("ann", true, nil).ID},
	}
	if s.server.ServeHTTP(w, r); w.Code != http.StatusNoContent {
		t.Errorf("got %d: %s", w.Code, w.Body)
	}
}

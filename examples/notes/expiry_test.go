package main

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The tests that need Tactus, a browser or a proxy are in internal/e2e. This one needs a clock.
func TestCodesAndVisitsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(nil, &url.URL{}, false) // Without consent it never calls Tactus.
		a, _ := s.account("ann@example.com")
		v := s.startVisit(httptest.NewRecorder(), a)
		publish := func(code string, wants ...string) {
			t.Helper()
			form := url.Values{"account": {a.ID}, "text": {"note"}, "code": {code}}
			r, w := httptest.NewRequest(http.MethodPost, "/challenge/sensitive/publish", strings.NewReader(form.Encode())), httptest.NewRecorder()
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			r.AddCookie(&http.Cookie{Name: visitCookie, Value: v.cookie})
			s.handler().ServeHTTP(w, r)
			for _, want := range wants {
				if got := w.Header().Get("Location") + w.Body.String(); !strings.Contains(got, want) {
					t.Errorf("want %q in:\n%s", want, got)
				}
			}
		}
		publish("", "Tries left: 3")
		late := v.code.text
		time.Sleep(codeLifetime)
		for range codeTries { // as a reload would
			publish(late, "has expired", "Tries left: 3")
		}
		publish(v.code.text, "/published")

		time.Sleep(visitLifetime)
		publish("", "/login?again")
	})
}

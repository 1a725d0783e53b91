package main

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Before sign-in nobody knows whose account it is. So each browser is asked, and a
// signed-in page records only what both the browser and the account have agreed to.
const (
	consentCookie   = "__Host-consent"
	consentLifetime = 180 * 24 * time.Hour
)

// A consent lists kinds of data, by the collector's names for them.
type consent []string

var everything = consent{"keys", "pointer", "browser"}

// Has is exported for the templates.
func (c consent) Has(kind string) bool { return slices.Contains(c, kind) }

func (c consent) covers(other consent) bool { return len(other.within(c)) == len(other) }

func (c consent) within(other consent) consent {
	return slices.DeleteFunc(slices.Clone(c), func(kind string) bool { return !other.Has(kind) })
}

func browserConsent(r *http.Request) consent {
	cookie, err := r.Cookie(consentCookie)
	if err != nil {
		return nil
	}
	return everything.within(strings.Split(cookie.Value, "."))
}

// consentOf returns what a request's page may record. The visit may be nil.
func consentOf(r *http.Request, v *visit) consent {
	if v == nil {
		return browserConsent(r)
	}
	return browserConsent(r).within(v.consent)
}

// saveConsent is not guarded, since saying no must be as easy as saying yes. A thief
// gains nothing by it: after a change, every visit needs a code.
func (s *site) saveConsent(w http.ResponseWriter, r *http.Request, v *visit) {
	given := everything.within(r.PostForm["kind"])
	setCookie(w, consentCookie, strings.Join(given, "."), consentLifetime)
	if v == nil {
		redirect(w, r, "/login")
		return
	}
	if !slices.Equal(given, v.consent) || !slices.Equal(given, browserConsent(r)) {
		v.consent = given
		for _, each := range s.visitsOf(v.account) {
			s.endSession(r, each) // which stops the collector in its tabs
			each.passed = time.Time{}
		}
	}
	redirect(w, r, "/done")
}

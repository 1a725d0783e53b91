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
	usedMark        = ".used" // ends the cookie once an account has had its answer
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
	return everything.within(strings.Split(cookieValue(r, consentCookie), "."))
}

func answeredForAnAccount(r *http.Request) bool {
	return strings.HasSuffix(cookieValue(r, consentCookie), usedMark)
}

// setBrowserConsent takes a nil visit for someone who is not signed in, as does consentOf.
func setBrowserConsent(w http.ResponseWriter, given consent, v *visit) {
	value := strings.Join(given, ".")
	if v != nil {
		value += usedMark
	}
	setCookie(w, consentCookie, value, consentLifetime)
}

// consentOf returns what a request's page may record.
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
	if setBrowserConsent(w, given, v); v == nil {
		redirect(w, r, "/login")
		return
	}
	before := v.consent
	if v.consent = given; !slices.Equal(given, before) || !slices.Equal(given, browserConsent(r)) {
		for _, each := range s.visitsOf(v.account) {
			s.endSession(each) // which stops the collector in its tabs
		}
	}
	if given.covers(before) {
		redirect(w, r, "/saved")
	} else {
		redirect(w, r, "/withdrawn")
	}
}

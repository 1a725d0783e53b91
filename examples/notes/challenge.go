package main

import (
	"crypto/rand"
	"crypto/subtle"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	codeLength   = 8 // 40 bits
	codeLifetime = 5 * time.Minute
	codeTries    = 3
)

// A code is a visit's second factor. Sending a form twice, as a double click or a
// reload does, has the same effect as sending it once.
type code struct {
	text, previous string
	sent           time.Time
	approved       string   // the one request that it has been used for
	wrong          []string // the different guesses since the last right one
}

func (c *code) expired() bool { return time.Since(c.sent) >= codeLifetime }

func (c *code) triesLeft() int { return codeTries - len(c.wrong) }

// challenge carries out an action once the visitor has given a one-time code.
//
// The page that asks for the code holds the action's form, and sends it again. Were
// the form kept here instead, a thief with a copy of the cookie could put their own
// in its place, for the owner's code to approve.
func (s *site) challenge(a action) visitHandler {
	return func(w http.ResponseWriter, r *http.Request, v *visit) {
		c, given := &v.code, strings.ToUpper(strings.TrimSpace(r.PostFormValue("code")))
		right := subtle.ConstantTimeCompare([]byte(given), []byte(c.text)) == 1
		request := a.Path + " " + r.PostFormValue("text")
		switch {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusForbidden)
		case given == "":
			s.askForCode(w, r, v, a, "")
		case right && !c.expired() && c.approved == request:
			a.run(w, r, v)
		case c.expired(), c.approved != "", given == c.previous:
			s.askForCode(w, r, v, a, "That code has expired or been used. Enter the new one.")
		case right:
			c.approved, c.wrong = request, nil
			s.confirm(w, r, v)
			a.run(w, r, v)
		default:
			s.refuseCode(w, r, v, a, given)
		}
	}
}

// askForCode prints a code, unless the last is still good. A real site would ask for
// a passkey, or for the code from an authenticator app.
func (s *site) askForCode(w http.ResponseWriter, r *http.Request, v *visit, a action, message string) {
	if c := v.code; c.expired() || c.approved != "" {
		v.code = code{text: rand.Text()[:codeLength], previous: c.text, sent: time.Now(), wrong: c.wrong}
		log.Printf("one-time code for %q: %s", v.email, v.code.text)
	}
	s.restartSession(r, v)
	s.render(w, r, v, "challenge", page{
		Status: http.StatusForbidden, Message: message, Action: a, Text: r.PostFormValue("text"), Tries: v.code.triesLeft(),
	})
}

func (s *site) refuseCode(w http.ResponseWriter, r *http.Request, v *visit, a action, guess string) {
	if !slices.Contains(v.code.wrong, guess) {
		v.code.wrong = append(v.code.wrong, guess)
	}
	if v.code.triesLeft() > 0 {
		s.askForCode(w, r, v, a, "That code is wrong.")
		return
	}
	v.session.rejected = true
	s.endVisit(v)
	s.render(w, r, nil, "rejected", page{Status: http.StatusForbidden, Discard: v.ID})
}

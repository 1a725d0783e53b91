package main

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/client"
)

const (
	codeLength   = 8 // 40 bits
	codeLifetime = 5 * time.Minute
	codeTries    = 3
)

// A code is a visit's second factor.
type code struct {
	text  string
	sent  time.Time
	wrong []string // the guesses so far, of which a repeat does not count
}

// challenge carries out an action once the visitor has given a one-time code.
//
// The page that asks for the code holds the action's form, and sends it again. Were
// the form kept here instead, a thief with a copy of the cookie could put their own
// in its place, for the owner's code to approve.
func (s *site) challenge(a action) visitHandler {
	return func(w http.ResponseWriter, r *http.Request, v *visit) {
		ask := func(message string) {
			s.render(w, r, v, "challenge", page{Status: http.StatusForbidden, Message: message, Action: a, Text: r.PostFormValue("text")})
		}
		given := strings.ToUpper(strings.TrimSpace(r.PostFormValue("code")))
		switch c := &v.code; {
		case v.session.ID == "" && a.level != client.High && time.Since(v.passed) < codeLifetime:
			a.run(w, r, v) // Without Tactus, a code vouches for a few minutes.
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusForbidden)
		case given == "":
			sendCode(v)
			ask("")
		case time.Since(c.sent) >= codeLifetime:
			sendCode(v)
			ask("That code has expired or been used, so there is a new one.")
		case subtle.ConstantTimeCompare([]byte(given), []byte(c.text)) == 1:
			*c = code{}
			s.newCookie(w, v)
			if s.confirm(w, r, v); v.session.ID == "" {
				v.passed = time.Now()
			}
			a.run(w, r, v)
		case c.countWrong(given) < codeTries:
			ask(fmt.Sprintf("That code is wrong. Tries left: %d.", codeTries-len(c.wrong)))
		default:
			s.reject(r, v)
			s.logout(w, r, v)
		}
	}
}

func (c *code) countWrong(guess string) int {
	if !slices.Contains(c.wrong, guess) {
		c.wrong = append(c.wrong, guess)
	}
	return len(c.wrong)
}

// sendCode prints a code, unless the last is still good. A real site would ask for
// a passkey, or for the code from an authenticator app.
func sendCode(v *visit) {
	if c := &v.code; time.Since(c.sent) >= codeLifetime {
		c.text, c.sent = rand.Text()[:codeLength], time.Now()
		log.Printf("one-time code for %q: %s", v.email, c.text)
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net/http"
	"net/url"

	"github.com/tactus-auth/tactus/client"
)

// sessionCookie is read only by /v1/auth, when nginx guards the site.
const sessionCookie = "tactus_session"

// proofOf returns what Tactus.proof() gave the page for this request, if anything.
func proofOf(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Tactus-Proof"), r.PostFormValue("proof"))
}

// signIn starts a session that is not trusted, since a password can be stolen.
func (s *site) signIn(w http.ResponseWriter, r *http.Request, v *visit) {
	proof := proofOf(r)
	if !v.consent.covers(browserConsent(r)) {
		proof = "" // The page could not know that this account allows less.
	}
	s.startSession(w, r, v, false, proof)
}

// startSession is called only at sign-in and after a code. If there were another
// way to a new session, a stranger could use it to be rid of a mismatch.
func (s *site) startSession(w http.ResponseWriter, r *http.Request, v *visit, trusted bool, proof string) {
	if len(consentOf(r, v)) == 0 {
		return
	}
	if session, err := s.tactus.SignIn(r.Context(), v.ID, trusted, proof); !failed(err) {
		v.session = session
		setCookie(w, sessionCookie, session.ID, visitLifetime)
	}
}

// guard carries out an action if Tactus allows it, and otherwise asks for more.
func (s *site) guard(a action) visitHandler {
	if s.proxied {
		return a.run // nginx has checked the request, which used up its proof.
	}
	return func(w http.ResponseWriter, r *http.Request, v *visit) {
		switch state := s.check(r, v, a.level); {
		case state.Action == client.Allow:
			a.run(w, r, v)
		case state.Action == client.Deny:
			s.notice(w, r, v, http.StatusForbidden, "That is not allowed just now. Sign out, and sign in again.")
		case phraseMayHelp(r, v, state):
			s.render(w, r, v, "phrase", page{Status: http.StatusForbidden, Action: a, Text: r.PostFormValue("text")})
		default:
			s.challenge(a)(w, r, v)
		}
	}
}

// check gives no action if Tactus has no answer, so that the visitor is challenged.
func (s *site) check(r *http.Request, v *visit, level client.Level) client.Session {
	if v.session.ID != "" {
		state, err := s.tactus.Check(r.Context(), v.session.ID, client.Check{Level: level, Proof: proofOf(r)})
		if !failed(err) {
			return state
		}
	}
	return client.Session{}
}

// phraseMayHelp reports whether all that is missing is some typing. The phrase is
// asked for once. Tactus learns it from the first two that a code follows.
func phraseMayHelp(r *http.Request, v *visit, state client.Session) bool {
	return state.Verdict == client.Insufficient && consentOf(r, v).Has("keys") && !r.PostForm.Has("phrase")
}

// confirm reports a passed code. The proof says which browser passed it.
func (s *site) confirm(w http.ResponseWriter, r *http.Request, v *visit) {
	if v.session.ID != "" {
		if _, err := s.tactus.ConfirmBrowser(r.Context(), v.session.ID, proofOf(r)); !failed(err) || !notFound(err) {
			return
		}
		v.session = client.NewSession{} // it has expired
	}
	s.startSession(w, r, v, true, "")
}

// reject reports a failed challenge, even if the visitor hangs up to prevent it.
func (s *site) reject(r *http.Request, v *visit) {
	if v.session.ID != "" {
		_, err := s.tactus.RejectSession(context.WithoutCancel(r.Context()), v.session.ID)
		failed(err)
	}
}

func (s *site) endSession(r *http.Request, v *visit) {
	if v.session.ID != "" {
		failed(s.tactus.EndSession(context.WithoutCancel(r.Context()), v.session.ID))
	}
	v.session = client.NewSession{}
}

// erase removes the profile, along with all its sessions.
func (s *site) erase(w http.ResponseWriter, r *http.Request, v *visit) {
	if err := s.tactus.Erase(context.WithoutCancel(r.Context()), v.ID); !notFound(err) && failed(err) {
		s.notice(w, r, v, http.StatusServiceUnavailable, "Your profile could not be erased. Please try again.")
		return
	}
	for _, each := range s.visitsOf(v.account) {
		each.session = client.NewSession{}
	}
	redirect(w, r, "/done")
}

func (s *site) export(w http.ResponseWriter, r *http.Request, v *visit) {
	switch profile, err := s.tactus.Export(r.Context(), v.ID); {
	case notFound(err):
		s.notice(w, r, v, http.StatusOK, "You have no profile.")
	case failed(err):
		s.notice(w, r, v, http.StatusServiceUnavailable, "Your profile cannot be read just now. Please try again.")
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Disposition", `attachment; filename="profile.json"`)
		_, _ = w.Write(profile) // fails only if the visitor has gone
	}
}

// failed reports whether a call failed, and logs why.
func failed(err error) bool {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // its URL may hold a session's ID
	}
	if err != nil {
		log.Printf("calling Tactus: %v", err)
	}
	return err != nil
}

func notFound(err error) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Status == http.StatusNotFound
}

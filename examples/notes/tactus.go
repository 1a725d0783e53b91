package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net/http"
	"time"

	"github.com/tactus-auth/tactus/client"
)

// sessionCookie is read only by /v1/auth, when a proxy guards the site.
const sessionCookie = "tactus_session"

// A session is Tactus's side of a visit. Its ID is empty if there is none.
type session struct {
	client.NewSession
	unconfirmed bool // it has replaced another, and no code has been passed since
	rejected    bool // the visitor failed a challenge
}

// proofOf returns what Tactus.proof() gave the page for this request, if anything.
func proofOf(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Tactus-Proof"), r.PostFormValue("proof"))
}

// signIn starts a session that is not trusted, since a password can be stolen.
func (s *site) signIn(w http.ResponseWriter, r *http.Request, v *visit) {
	if len(consentOf(r, v)) == 0 {
		return
	}
	proof := proofOf(r)
	if !v.consent.covers(browserConsent(r)) {
		proof = "" // The page could not know that this account allows less.
	}
	if started, err := s.tactus.SignIn(r.Context(), v.ID, false, proof); !failed(err) {
		v.session = session{NewSession: started}
		setCookie(w, sessionCookie, started.ID, visitLifetime)
	}
}

// guard carries out an action if Tactus allows it, and otherwise asks for more.
func (s *site) guard(a action) visitHandler {
	if s.proxied {
		return a.run // The proxy has checked the request, which used up its proof.
	}
	return func(w http.ResponseWriter, r *http.Request, v *visit) {
		switch state := s.check(r, v, a.level); {
		case state.Action == client.Allow:
			a.run(w, r, v)
		case state.Action == client.Deny:
			s.notice(w, r, v, http.StatusForbidden, "That is not allowed just now.")
		case phraseMayHelp(r, v, state):
			s.render(w, r, v, "phrase", page{Status: http.StatusForbidden, Action: a, Text: r.PostFormValue("text")})
		default:
			s.challenge(a)(w, r, v)
		}
	}
}

// check gives no action if Tactus has no answer, so that the visitor is challenged.
func (s *site) check(r *http.Request, v *visit, level client.Level) client.Session {
	if v.session.ID == "" || v.session.unconfirmed {
		return client.Session{}
	}
	state, err := s.tactus.Check(r.Context(), v.session.ID, client.Check{Level: level, Proof: proofOf(r)})
	if v.session.failed(err) {
		return client.Session{}
	}
	return state
}

// phraseMayHelp reports whether all that is missing is some typing. The phrase is
// asked for once. Tactus learns it from the first two that a code follows.
func phraseMayHelp(r *http.Request, v *visit, state client.Session) bool {
	return state.Verdict == client.Insufficient && consentOf(r, v).Has("keys") && r.Method == http.MethodPost && !r.PostForm.Has("phrase")
}

// restartSession gives the page that asks for a code a session in which to make its
// proof. Until it is confirmed neither check nor a proxy uses it, or a stranger
// could be rid of a mismatch by getting a new one.
func (s *site) restartSession(r *http.Request, v *visit) {
	if v.session.ID != "" || len(consentOf(r, v)) == 0 {
		return
	}
	if started, err := s.tactus.StartSession(r.Context(), v.ID, false); !failed(err) {
		v.session = session{NewSession: started, unconfirmed: true}
	}
}

// confirm reports a passed code. The proof says which browser passed it, in case a
// thief has a copy of the visit's cookie.
func (s *site) confirm(w http.ResponseWriter, r *http.Request, v *visit) {
	if v.session.ID == "" {
		return
	}
	if state, err := s.tactus.ConfirmBrowser(r.Context(), v.session.ID, proofOf(r)); !v.session.failed(err) && state.Action == client.Allow {
		v.session.unconfirmed = false
		setCookie(w, sessionCookie, v.session.ID, visitLifetime)
	}
}

// endSession first reports a failed challenge, since ending makes what was learnt permanent.
func (s *site) endSession(v *visit) {
	ending := v.session
	if v.session = (session{}); ending.ID == "" {
		return
	}
	retry(func(ctx context.Context) error {
		if ending.rejected {
			if _, err := s.tactus.RejectSession(ctx, ending.ID); err != nil {
				return err
			}
		}
		return s.tactus.EndSession(ctx, ending.ID)
	})
}

// erase removes the profile, along with all its sessions.
func (s *site) erase(w http.ResponseWriter, r *http.Request, v *visit) {
	for _, each := range s.visitsOf(v.account) {
		each.session = session{}
	}
	if retry(func(ctx context.Context) error { return s.tactus.Erase(ctx, v.ID) }) {
		redirect(w, r, "/erased")
	} else {
		s.notice(w, r, v, http.StatusAccepted, "Your profile cannot be reached just now. We will keep trying until it is erased.")
	}
}

func (s *site) export(w http.ResponseWriter, r *http.Request, v *visit) {
	switch profile, err := s.tactus.Export(r.Context(), v.ID); {
	case errors.Is(err, client.ErrNotFound):
		s.notice(w, r, v, http.StatusOK, "You have no profile.")
	case failed(err):
		s.notice(w, r, v, http.StatusServiceUnavailable, "Your profile cannot be read just now. Please try again.")
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Disposition", `attachment; filename="profile.json"`)
		_, _ = w.Write(profile) // fails only if the visitor has gone
	}
}

// retry makes a removal that must not be lost, and reports whether it is done. If not,
// it goes on trying in the background. A real site would use its durable job queue.
func retry(remove func(context.Context) error) (done bool) {
	if err := remove(context.Background()); errors.Is(err, client.ErrNotFound) || !failed(err) {
		return true
	}
	time.AfterFunc(time.Second, func() { retry(remove) })
	return false
}

// failed also forgets a session that Tactus no longer has.
func (s *session) failed(err error) bool {
	if errors.Is(err, client.ErrNotFound) {
		*s = session{}
	}
	return failed(err)
}

// failed reports whether a call failed, and logs why.
func failed(err error) bool {
	if err != nil {
		log.Printf("calling Tactus: %v", err)
	}
	return err != nil
}

package main

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"time"
)

const (
	visitCookie   = "__Host-visit"
	visitLifetime = time.Hour
)

// A visit lasts from sign-in to sign-out.
type visit struct {
	*account
	cookie  string
	session session
	code    code
}

type visitHandler func(http.ResponseWriter, *http.Request, *visit)

func (s *site) startVisit(w http.ResponseWriter, a *account) *visit {
	v := &visit{account: a, cookie: rand.Text()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visits[v.cookie] = v
	setCookie(w, visitCookie, v.cookie, visitLifetime)
	time.AfterFunc(visitLifetime, func() { s.expire(v) })
	return v
}

func (s *site) endVisit(v *visit) {
	s.mu.Lock()
	delete(s.visits, v.cookie)
	s.mu.Unlock()
	s.endSession(v)
}

// expire is endVisit for a caller who does not hold the account's lock.
func (s *site) expire(v *visit) {
	v.mu.Lock()
	defer v.mu.Unlock()
	s.endVisit(v)
}

func (s *site) logout(w http.ResponseWriter, r *http.Request) {
	if v := s.visitOf(r); v != nil {
		s.expire(v)
	}
	setCookie(w, visitCookie, "", 0)
	setCookie(w, sessionCookie, "", 0)
	redirect(w, r, "/login")
}

// visitOf returns the visit that a request belongs to, or nil.
func (s *site) visitOf(r *http.Request) *visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visits[cookieValue(r, visitCookie)]
}

func (s *site) visitsOf(a *account) []*visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(s.visits)), func(v *visit) bool { return v.account != a })
}

// withVisit serves an account's requests one at a time. The visit is nil for
// someone who is not signed in.
func (s *site) withVisit(handle visitHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			s.notice(w, r, nil, http.StatusBadRequest, "The form is over 1 MB, or did not arrive whole. Go back and try again.")
			return
		}
		v := s.visitOf(r)
		if v != nil {
			v.mu.Lock()
			defer v.mu.Unlock()
			v = s.visitOf(r) // the request ahead may have ended it
		}
		handle(w, r, v)
	}
}

// signedIn sends others to sign in, and refuses a form from a tab that another
// account left open.
func (s *site) signedIn(handle visitHandler) http.HandlerFunc {
	return s.withVisit(func(w http.ResponseWriter, r *http.Request, v *visit) {
		switch isForm := r.Method == http.MethodPost; {
		case v == nil && isForm:
			redirect(w, r, "/login?again")
		case v == nil:
			redirect(w, r, "/login")
		case isForm && r.PostFormValue("account") != v.ID:
			s.notice(w, r, v, http.StatusConflict, "That page was opened in another account, so nothing was done.")
		default:
			handle(w, r, v)
		}
	})
}

// whoami tells a proxy which account is signed in, if any.
func (s *site) whoami(w http.ResponseWriter, r *http.Request) {
	if v := s.visitOf(r); v != nil {
		w.Header().Set("X-Tactus-Account", v.ID)
	}
}

package main

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/client"
)

const (
	visitCookie   = "__Host-visit"
	visitLifetime = time.Hour
	hashRounds    = 600_000
)

var validEmail = regexp.MustCompile(`^[^@\s]{1,64}@[^@\s]{1,255}$`)

type account struct {
	ID   string // its name in Tactus, which unlike an email address never passes to someone else
	salt string

	mu             sync.Mutex // guards the rest, and the account's visits
	password       []byte     // hashed
	consent        consent
	email, address string
	notes          []string // newest first
}

// A visit lasts from sign-in to sign-out.
type visit struct {
	*account
	cookie  string
	expires time.Time

	session client.NewSession // zero unless Tactus is following the visit
	code    code
	passed  time.Time // when a code was last passed with no session to confirm
}

func (s *site) loginPage(w http.ResponseWriter, r *http.Request) {
	if _, err := r.Cookie(consentCookie); err != nil {
		redirect(w, r, "/consent")
		return
	}
	s.render(w, r, nil, "login", page{})
}

// login signs a visitor in. The first to use an address chooses its password.
func (s *site) login(w http.ResponseWriter, r *http.Request) {
	email, password := strings.ToLower(r.PostFormValue("email")), r.PostFormValue("password")
	if !validEmail.MatchString(email) || password == "" {
		s.render(w, r, nil, "login", page{Status: http.StatusBadRequest, Message: "Give an email address and a password."})
		return
	}
	a := s.account(email, browserConsent(r))
	hash, err := pbkdf2.Key(sha256.New, password, []byte(a.salt), hashRounds, sha256.Size)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil || !a.admit(hash) {
		s.render(w, r, nil, "login", page{Status: http.StatusForbidden, Message: "That password is wrong."})
		return
	}

	v := &visit{account: a, expires: time.Now().Add(visitLifetime)}
	s.newCookie(w, v)
	s.signIn(w, r, v)
	redirect(w, r, "/")
}

// newCookie gives a visit a new cookie, so that copies of its last stop working.
func (s *site) newCookie(w http.ResponseWriter, v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.visits, func(_ string, old *visit) bool { return old == v || time.Now().After(old.expires) })
	v.cookie = rand.Text()
	s.visits[v.cookie] = v
	setCookie(w, visitCookie, v.cookie, visitLifetime)
}

// account returns the account with an address, which if it is new has the given consent.
func (s *site) account(email string, given consent) *account {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accounts[email] == nil {
		s.accounts[email] = &account{ID: rand.Text(), salt: rand.Text(), email: email, consent: given}
	}
	return s.accounts[email]
}

// rename gives an account another email address, unless that is taken.
func (s *site) rename(a *account, email string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if other := s.accounts[email]; other != nil && other != a {
		return false
	}
	delete(s.accounts, a.email)
	a.email, s.accounts[email] = email, a
	return true
}

func (a *account) admit(hash []byte) bool {
	if a.password == nil {
		a.password = hash
	}
	return subtle.ConstantTimeCompare(a.password, hash) == 1
}

func (s *site) logout(w http.ResponseWriter, r *http.Request, v *visit) {
	s.mu.Lock()
	delete(s.visits, v.cookie)
	s.mu.Unlock()
	s.endSession(r, v)
	setCookie(w, visitCookie, "", 0)
	setCookie(w, sessionCookie, "", 0)
	redirect(w, r, "/login")
}

// visitOf returns the visit that a request belongs to, or nil.
func (s *site) visitOf(r *http.Request) *visit {
	cookie, err := r.Cookie(visitCookie)
	if err != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if v := s.visits[cookie.Value]; v != nil && time.Now().Before(v.expires) {
		return v
	}
	return nil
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
		switch {
		case v == nil:
			redirect(w, r, "/login")
		case r.Method == http.MethodPost && r.PostFormValue("account") != v.ID:
			s.notice(w, r, v, http.StatusConflict, "That page was opened in another account, so nothing was done.")
		default:
			handle(w, r, v)
		}
	})
}

// whoami tells a proxy who is signed in: see ../nginx/tactus.conf.
func (s *site) whoami(w http.ResponseWriter, r *http.Request) {
	v := s.visitOf(r)
	if v == nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	w.Header().Set("X-Account", v.ID)
	w.WriteHeader(http.StatusNoContent)
}

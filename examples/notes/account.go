package main

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

const hashRounds = 600_000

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

func (s *site) loginPage(w http.ResponseWriter, r *http.Request) {
	var p page
	if _, err := r.Cookie(consentCookie); err != nil {
		redirect(w, r, "/consent")
		return
	}
	if r.URL.Query().Has("again") {
		p.Message = "You had been signed out, so nothing was done. Sign in and try again."
	}
	s.render(w, r, nil, "login", p)
}

// login signs a visitor in. The first to use an address chooses its password.
func (s *site) login(w http.ResponseWriter, r *http.Request) {
	email, password := strings.ToLower(r.PostFormValue("email")), r.PostFormValue("password")
	if !validEmail.MatchString(email) || password == "" {
		s.render(w, r, nil, "login", page{Status: http.StatusBadRequest, Message: "Give an email address and a password."})
		return
	}
	a, isNew := s.account(email)
	if !a.admit(password) {
		s.render(w, r, nil, "login", page{Status: http.StatusForbidden, Message: "That password is wrong."})
		return
	}
	if old := s.visitOf(r); old != nil {
		s.expire(old) // or its tabs would go on recording whoever is here now
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	next := "/"
	if answeredForAnAccount(r) && isNew {
		next = "/consent" // The answer may be someone else's.
	} else if isNew {
		a.consent = browserConsent(r)
	}
	v := s.startVisit(w, a)
	setBrowserConsent(w, browserConsent(r), v)
	s.signIn(w, r, v)
	redirect(w, r, next)
}

func (s *site) account(email string) (_ *account, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isNew = s.accounts[email] == nil; isNew {
		s.accounts[email] = &account{ID: rand.Text(), salt: rand.Text(), email: email}
	}
	return s.accounts[email], isNew
}

func (a *account) admit(password string) bool {
	hash, err := pbkdf2.Key(sha256.New, password, []byte(a.salt), hashRounds, sha256.Size)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.password == nil {
		a.password = hash
	}
	return err == nil && subtle.ConstantTimeCompare(a.password, hash) == 1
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

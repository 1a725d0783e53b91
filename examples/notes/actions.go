package main

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/client"
)

// An action is a request that must be vouched for. Its form has at most one field
// of the visitor's, named text.
type action struct {
	method, Path string
	level        client.Level
	Purpose      string // as in "To ..., enter the code"
	From         string // the page to go back to
	run          visitHandler
}

// actions must have the same levels as the proxies' recipes give them.
func (s *site) actions() []action {
	const get, post = http.MethodGet, http.MethodPost
	return []action{
		// A link cannot carry a proof, so the page /archive fetches its notes. If that
		// is challenged, it offers a form that asks for them.
		{get, "/sensitive/archive", client.Low, "", "", listNotes},
		{post, "/sensitive/archive", client.Low, "see your notes", "/archive", s.showNotes},

		{post, "/sensitive/publish", client.Normal, "publish your note", "/", publish},
		{post, "/sensitive/address", client.Normal, "change your postal address", "/settings", changeAddress},
		{post, "/sensitive/email", client.High, "change your email address", "/settings", s.changeEmail},

		// A thief could forge the owner's input from a profile, or erase it to hide.
		{post, "/sensitive/export", client.High, "download your profile", "/settings", s.export},
		{post, "/sensitive/erase", client.High, "erase your profile", "/settings", s.erase},
	}
}

func listNotes(w http.ResponseWriter, _ *http.Request, v *visit) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(append([]string{}, v.notes...)) // fails only if the visitor has gone
}

func (s *site) showNotes(w http.ResponseWriter, r *http.Request, v *visit) {
	s.render(w, r, v, "notes", page{Notes: v.notes})
}

// publish adds a note only once, however often its form is sent.
func publish(w http.ResponseWriter, r *http.Request, v *visit) {
	note := r.PostFormValue("text")
	v.notes = slices.DeleteFunc(v.notes, func(old string) bool { return old == note })
	v.notes = slices.Insert(v.notes, 0, note)
	redirect(w, r, "/published")
}

func changeAddress(w http.ResponseWriter, r *http.Request, v *visit) {
	v.address = r.PostFormValue("text")
	redirect(w, r, "/saved")
}

// changeEmail takes the new address on trust, where a real site would send it a link.
func (s *site) changeEmail(w http.ResponseWriter, r *http.Request, v *visit) {
	if email := strings.ToLower(r.PostFormValue("text")); !validEmail.MatchString(email) || !s.rename(v.account, email) {
		s.notice(w, r, v, http.StatusBadRequest, "That email address is taken or is not valid, so yours has not changed.")
		return
	}
	redirect(w, r, "/saved")
}

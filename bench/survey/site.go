//go:build unix

package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/http/console"
	"github.com/tactus-auth/tactus/timeline"
)

var (
	members     = size{200, "accounts with a visit each"}
	mouseEvents = size{3000, "mouse events"}
	entries     = size{10, "entries"}
)

const consolePassword = "of a console that never listens"

// site returns the fixture that has n members and a fit. It opens at its first call.
func (f *fixture) site(n int) *fixture {
	if f.sites[n] == nil {
		f.sites[n] = &fixture{ctx: f.ctx, people: f.people, dir: fmt.Sprint(f.dir, "-", n), members: n}
	}
	return f.sites[n]
}

// fitted is the site for the rows that need the pointer to be judged.
func (f *fixture) fitted() *fixture { return f.site(100) }

// addMembers gives each a visit. A stranger makes every tenth, and half of them have ended.
func (f *fixture) addMembers() {
	all := make([]person, f.members)
	for i := range all {
		all[i] = f.member()
	}
	if f.check(f.engine.Fit(f.ctx)); f.members >= 100 && !f.engine.Judges(pointer.Name) {
		f.check(nil, fmt.Errorf("the pointer's fit to %d accounts was not adopted", f.members))
	}
	for i, p := range all {
		typist := p
		if i%10 == 0 {
			typist = f.stranger()
		}
		v := f.signIn(p, f.keys(typist, 500))
		f.check(f.engine.Check(f.ctx, v.ID, tactus.Check{Proof: new(f.prove(v)), Label: "transfer"}))
		if i%2 == 0 {
			f.check(nil, f.engine.EndSession(f.ctx, v.ID))
		}
	}
}

// member enrols a person's typing, mouse and entries.
func (f *fixture) member() person {
	p := f.stranger()
	input := f.mouse(p, 0, 5000).WithEntries(f.entriesOf(p, 0, 10)...)
	f.check(f.engine.EnrollAll(f.ctx, []tactus.Sample{{Account: p.String(), Typing: f.people.Session(int(p), 0, 620), Input: input}}))
	return p
}

// signIn starts a visit with a proof, and sends some keys.
func (f *fixture) signIn(p person, keys []timeline.Keystroke) visit {
	browser := rig.NewBrowser()
	session, err := f.engine.SignIn(f.ctx, p.String(), false, browser.SignIn(f.entriesOf(p, 1, 1)))
	f.check(nil, cmp.Or(err, f.engine.AddBatch(f.ctx, session.Token, tactus.Batch{Browser: browser.Key(), Keys: keys})))
	return visit{NewSession: session, person: p, browser: browser}
}

// signedIn is the visit of a new member.
func (f *fixture) signedIn() visit {
	p := f.member()
	return f.signIn(p, f.keys(p, 300))
}

// proofBatch is the one in which a visit's page registers a proof.
func proofBatch(v visit) tactus.Batch {
	b := tactus.Batch{Stream: "proofs", Browser: v.browser.Key()}
	b.Proof, b.Signature = v.browser.Prove(v.Token, b.Stream, b.Seq)
	return b
}

func (f *fixture) prove(v visit) string {
	b := proofBatch(v)
	f.check(nil, f.engine.AddBatch(f.ctx, v.Token, b))
	return b.Proof
}

// wholeSite has the work that may grow with the number of accounts and sessions.
func (f *fixture) wholeSite() []job {
	row := func(name string, prepare func(site *fixture) func()) job {
		return job{false, "`" + name + "`", members, func(n int) (meter.Usage, error) {
			site := f.site(n)
			return site.measure(1, func() func() { return prepare(site) })
		}}
	}
	call := func(name string, do func(*tactus.Engine) (any, error)) job {
		return row(name, func(site *fixture) func() { return func() { site.check(do(site.engine)) } })
	}
	get := func(path string) job {
		return row("GET "+path, func(site *fixture) func() { return site.request("GET "+path, nil, visit{person: 1}) })
	}
	page := func(path string) job {
		return row("GET "+console.Path+path, func(site *fixture) func() { return site.page(path) })
	}
	return []job{
		call("Engine.Fit", func(e *tactus.Engine) (any, error) { return e.Fit(f.ctx) }),
		call("Engine.History", func(e *tactus.Engine) (any, error) { return e.History(f.ctx, tactus.HistoryQuery{Limit: 100}) }),
		call("Engine.Duplicates", func(e *tactus.Engine) (any, error) { return e.Duplicates(f.ctx) }),
		get("/v1/history?limit=100"), get("/v1/history?account={name}"), get("/v1/history?type=reject"), get("/v1/duplicates"),
		page(""), page("sessions"), page("sessions/{alias}"), page("sessions/{alias}/authorship"), page("accounts"), page("account?name=typist-1"),
		page("accuracy"), page("tuning"), page("duplicates"), page("audit"),
	}
}

var sessionLink = regexp.MustCompile(`/console/sessions/([\w-]+)`)

// page signs in to the console, and prepares a call of one of its pages.
func (f *fixture) page(path string) func() {
	var cookies []*http.Cookie
	send := func(method, path, form string, want int) *httptest.ResponseRecorder {
		r, answer := httptest.NewRequestWithContext(f.ctx, method, console.Path+path, strings.NewReader(form)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for _, cookie := range cookies {
			r.AddCookie(cookie)
		}
		if f.server.ServeHTTP(answer, r); answer.Code != want {
			f.check(nil, fmt.Errorf("%s has the status %d", r.URL, answer.Code))
		}
		return answer
	}
	cookies = send(http.MethodPost, "sign-in", "name=admin&password="+consolePassword, http.StatusSeeOther).Result().Cookies()
	if link := sessionLink.FindStringSubmatch(send(http.MethodGet, "account?name=typist-1", "", http.StatusOK).Body.String()); link != nil {
		path = strings.Replace(path, "{alias}", link[1], 1)
	}
	return func() { send(http.MethodGet, path, "", http.StatusOK) }
}

// openConsole mounts it on the server.
func (f *fixture) openConsole() error {
	pages, err := console.New(console.Config{Engine: f.engine, AdminPassword: consolePassword, Log: slog.New(slog.DiscardHandler)})
	if err == nil {
		f.server.Handle(console.Path, pages)
	}
	return cmp.Or(f.err, err)
}

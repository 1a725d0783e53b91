package main

import (
	"cmp"
	"embed"
	"html/template"
	"log"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/client"
)

//go:embed pages.html static
var files embed.FS

var pages = template.Must(template.ParseFS(files, "pages.html"))

type site struct {
	tactus    *client.Client
	collector *url.URL
	proxied   bool // whether a proxy makes the checks

	mu       sync.Mutex          // guards the maps
	accounts map[string]*account // by email address
	visits   map[string]*visit   // by the value of their cookie
}

func newSite(tactus *client.Client, collector *url.URL, proxied bool) *site {
	return &site{tactus: tactus, collector: collector, proxied: proxied, accounts: map[string]*account{}, visits: map[string]*visit{}}
}

func (s *site) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.HandleFunc("GET /login", s.loginPage)
	mux.HandleFunc("POST /login", s.login)
	mux.HandleFunc("POST /logout", s.logout)
	mux.HandleFunc("/whoami/", s.whoami) // Envoy keeps the visitor's method, and appends their path.
	mux.Handle("GET /consent", s.withVisit(s.show("consent")))
	mux.Handle("POST /consent", s.withVisit(s.saveConsent))

	// These pages hold nothing that needs guarding.
	mux.Handle("GET /{$}", s.signedIn(s.show("write")))
	for _, name := range []string{"archive", "settings", "published", "saved", "withdrawn", "erased"} {
		mux.Handle("GET /"+name, s.signedIn(s.show(name)))
	}

	for _, a := range s.actions() {
		mux.Handle(a.method+" "+a.Path, s.signedIn(s.guard(a)))
		mux.Handle(a.method+" /challenge"+a.Path, s.signedIn(s.challenge(a)))
	}

	const maxBody = 1 << 20
	protected := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBody))
	policy := contentPolicy(s.collector)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store") // pages hold the collector's token
		protected.ServeHTTP(w, r)
	})
}

// contentPolicy allows nothing from elsewhere but the collector and its batches.
func contentPolicy(collector *url.URL) string {
	sources := "'self'"
	if collector.IsAbs() {
		sources += " " + collector.Scheme + "://" + collector.Host
	}
	return "default-src 'none'; script-src " + sources + "; connect-src " + sources + "; style-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'; require-trusted-types-for 'script'"
}

// A page is what a template shows.
type page struct {
	Status  int // 200 unless set
	Message string
	Notes   []string

	// Action and Text are those of a form that is waiting for a phrase or a code.
	Action action
	Text   string
	Tries  int

	// Discard names the account whose draft this tab must not keep.
	Discard string

	// The rest is filled in by render.
	Account, Collector, Token, Collect string
	Consent                            consent
}

// render shows a page to a visitor, or with a nil visit to someone not signed in.
func (s *site) render(w http.ResponseWriter, r *http.Request, v *visit, name string, p page) {
	if p.Consent = consentOf(r, v); v != nil {
		p.Account, p.Token = v.ID, v.session.Token
	}
	if len(p.Consent) > 0 && (v == nil || p.Token != "") {
		p.Collector, p.Collect = s.collector.String(), strings.Join(p.Consent, " ")
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	if err := pages.ExecuteTemplate(w, name, p); err != nil {
		log.Print(err)
	}
}

func (s *site) show(name string) visitHandler {
	return func(w http.ResponseWriter, r *http.Request, v *visit) { s.render(w, r, v, name, page{}) }
}

func (s *site) notice(w http.ResponseWriter, r *http.Request, v *visit, status int, message string) {
	s.render(w, r, v, "notice", page{Status: status, Message: message})
}

// redirect is only ever given a constant, so no link can send a visitor elsewhere.
func redirect(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, path, http.StatusSeeOther)
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets a cookie that scripts cannot read, or with no lifetime deletes it.
func setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: cmp.Or(int(lifetime.Seconds()), -1),
		Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

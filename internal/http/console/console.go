// Package console is where a team watches Tactus at work: how often sessions
// are challenged, why each has its verdict, and what is kept about an account.
// It has a sign-in of its own, and accepts neither backend keys nor page tokens.
package console

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/web"
)

// Path is where a console must be mounted.
const Path = "/console/"

const (
	pageSize     = 50
	maxFormBytes = 4 << 10
)

// Config sets up a console.
type Config struct {
	Engine *tactus.Engine

	// The ways to sign in. With none of them the console is off.
	AdminPassword, ViewerPassword string
	OIDC                          OIDC

	Demo bool         // labels every page as showing the demo's accounts
	Log  *slog.Logger // defaults to slog.Default
}

type console struct {
	Config
	http.Handler
	mux   *http.ServeMux
	login *login
}

// New returns the console's handler, or what is wrong with cfg.
func New(cfg Config) (http.Handler, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	login, err := newLogin(cfg)
	if err != nil {
		return nil, err
	}
	c := &console{Config: cfg, mux: http.NewServeMux(), login: login}
	c.mux.Handle("GET /console/console.js", ui.Asset("text/javascript", web.ConsoleScript))
	c.mux.Handle("GET /console/console.css", ui.Asset("text/css", web.ConsoleStyle))
	c.mux.Handle("GET /console/icon.svg", ui.Asset("image/svg+xml", web.Icon))
	routes := c.routes()
	if len(login.passwords) == 0 && login.provider == nil {
		routes = []route{{Path, anyone, func(r request) error { return r.show(http.StatusNotFound, "off", "The console is off", nil) }}}
	}
	for _, route := range routes {
		c.mux.Handle(route.pattern, c.guard(route))
	}
	c.Handler = ui.Protect(http.MaxBytesHandler(c.mux, maxFormBytes))
	return c, nil
}

type route struct {
	pattern string
	needs   Role
	serve   func(request) error
}

func (c *console) routes() []route {
	return []route{
		{"GET /console/sign-in", anyone, func(r request) error { return c.askToSignIn(r, http.StatusOK, "") }},
		{"POST /console/sign-in", anyone, c.signIn},
		{"GET /console/oidc/start", anyone, c.withProvider(c.goToProvider)},
		{"GET " + callbackPath, anyone, c.withProvider(c.returnFromProvider)},
		{"POST /console/sign-out", Viewer, c.signOut},
		{"GET /console/{$}", Viewer, c.overview},
		{"GET /console/sessions", Viewer, c.queue},
		{"GET /console/sessions/{alias}", Viewer, c.session},
		{"GET /console/sessions/{alias}/authorship", Viewer, c.authorship},
		{"GET /console/sessions/{alias}/end", Admin, c.askAbout("end-session", "End a session")},
		{"POST /console/sessions/{alias}/end", Admin, c.actOn("ended a session", c.endSession)},
		{"GET /console/sessions/{alias}/fraud", Admin, c.askAbout("mark-fraud", "Mark a session as fraud")},
		{"POST /console/sessions/{alias}/fraud", Admin, c.actOn("marked a session as fraud", c.markFraud)},
		{"GET /console/audit", Viewer, c.audit},
		{"GET /console/accuracy", Viewer, c.accuracy},
		{"GET /console/tuning", Viewer, c.tuning},
		{"GET /console/accounts", Viewer, c.accounts},
		{"GET /console/duplicates", Admin, c.duplicates},
		{"GET /console/account", Viewer, c.account},
		{"POST /console/account/export", Admin, c.export},
		{"GET /console/account/erase", Admin, c.askToErase},
		{"POST /console/account/erase", Admin, c.erase},
		{"GET /console/account/remove-device", Admin, c.askToRemoveDevice},
		{"POST /console/account/remove-device", Admin, c.removeDevice},
	}
}

func (c *console) guard(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, from *http.Request) {
		user, err := c.login.user(from)
		r := request{from.WithContext(store.WithActor(from.Context(), "console "+user.name)), w, user, c.Demo}
		switch {
		case err != nil:
		case route.needs != anyone && r.role == anyone:
			err = r.redirect(signInPage(r))
		case route.needs == Admin && r.role != Admin:
			err = r.refuse(http.StatusForbidden, "Only the admin can do that", "You are signed in to read only.")
		case slices.ContainsFunc([]string{"name", "search", "after"}, func(field string) bool { return !utf8.ValidString(r.FormValue(field)) }):
			// A browser would show its bad bytes as U+FFFD, and so post back another account's name.
			err = r.refuse(http.StatusUnprocessableEntity, "That address is wrong", "The account's name is not UTF-8.")
		default:
			err = route.serve(r)
		}
		if err != nil {
			c.fail(r, err)
		}
	}
}

func (c *console) fail(r request, err error) {
	if named, ok := errors.AsType[*tactus.AccountError](err); ok {
		err = named.Err // logs hold no names
	}
	switch {
	case errors.Is(err, tactus.ErrNoSession):
		err = r.refuse(http.StatusNotFound, "No such session", "Its account has been erased, or it is older than the history.")
	case errors.Is(err, tactus.ErrNotFound):
		err = r.refuse(http.StatusNotFound, "Not found", "There is no such account or device. It may have been erased.")
	case errors.Is(err, tactus.ErrInvalid):
		err = r.refuse(http.StatusBadRequest, "That address is wrong", err.Error())
	case server.IsOutage(err): // which the server logs, but not at every request
		c.Log.Debug("serving the console", "error", err)
		err = r.refuse(http.StatusServiceUnavailable, "The store is unavailable", "What you asked for may not have been done. Try again shortly.")
	}
	if err != nil {
		c.Log.Error("serving the console", "error", err)
		http.Error(r.w, "something went wrong; the server's log says what", http.StatusInternalServerError)
	}
}

// A request is one call of the console, and the means to answer it.
type request struct {
	*http.Request
	w http.ResponseWriter
	user
	demo bool
}

//go:embed pages/*.html
var pageFiles embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(ui.Templates().Funcs(template.FuncMap{
		"day":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"moment": func(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05") },
		"clock":  func(t time.Time) string { return t.UTC().Format(time.TimeOnly) },
		"mark":   nameOfMark, "fullMark": fullNameOfMark,
		"nth": func(visitor int) int { return visitor + 1 },
		"browser": func(state string) string {
			return map[string]string{"known": "Known", "new": "New", "none": "No key"}[state]
		},
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"mode":    func(mode string) string { return cmp.Or(modes[mode], mode) },
	}).ParseFS(pageFiles, "pages/*.html"))
})

func (r request) show(status int, page, title string, data any) error {
	return ui.Render(r.w, status, pages(), page, struct {
		Page, Title string
		Role        Role
		User        string
		Admin, Demo bool
		Data        any
	}{page, title, r.role, r.name, r.role == Admin, r.demo, data})
}

func (r request) refuse(status int, title, detail string) error {
	return r.show(status, "message", title, detail)
}

func (r request) redirect(page string) error {
	http.Redirect(r.w, r.Request, Path+page, http.StatusSeeOther)
	return nil
}

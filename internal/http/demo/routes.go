package demo

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/web"
)

const cookieName = "tactus_demo"

//go:embed *.html
var pageSources embed.FS

var pages = sync.OnceValue(func() *template.Template { return template.Must(ui.Templates().ParseFS(pageSources, "*.html")) })

// An action changes a locked visitor.
type action func(*visitor, context.Context) error

var actions = map[string]action{
	"refresh": (*visitor).refresh, "sign-out": (*visitor).signOut, "invite-friend": (*visitor).inviteFriend,
	"write": (*visitor).write, "hand-over": (*visitor).handOver, "confirm": (*visitor).confirm,
	"finish": (*visitor).finish, "go-back": (*visitor).goBack,
}

// look is the action that changes nothing.
var look action = func(*visitor, context.Context) error { return nil }

// routes answers every call but the collector's with the whole page, whose
// script takes the parts that have changed.
func (d *Demo) routes(events http.Handler) http.Handler {
	d.mux = http.NewServeMux()
	d.mux.Handle("GET /demo/demo.js", ui.Asset("text/javascript", web.DemoScript))
	d.mux.Handle("GET /demo/demo.css", ui.Asset("text/css", web.DemoStyle))
	d.mux.Handle("GET /demo/icon.svg", ui.Asset("image/svg+xml", web.Icon))
	d.mux.Handle("GET /demo/keyboard.js", ui.Asset("text/javascript", web.DemoKeyboardScript))
	d.mux.HandleFunc("GET /demo/keyboard", d.showKeyboard)
	d.mux.HandleFunc("GET /demo/keyboard/simulation", d.showTouches)
	d.mux.HandleFunc("GET /demo/simulation", d.showFrame)
	d.mux.Handle("POST /demo/v1/events", http.StripPrefix(strings.TrimSuffix(Path, "/"), events))
	d.mux.HandleFunc("GET /demo/{$}", func(w http.ResponseWriter, r *http.Request) { d.act(w, r, d.find(r), look) })
	for name, do := range actions {
		d.mux.HandleFunc("POST /demo/"+name, func(w http.ResponseWriter, r *http.Request) { d.act(w, r, d.find(r), do) })
	}
	d.mux.HandleFunc("POST /demo/start", d.start)
	d.mux.HandleFunc("POST /demo/sign-in", d.signIn)
	d.mux.HandleFunc("POST /demo/erase", d.erase)
	return ui.Protect(d.mux)
}

// find returns the request's visitor, locked, or nil.
func (d *Demo) find(r *http.Request) *visitor {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return nil
	}
	d.mu.Lock()
	v := d.visitors[cookie.Value]
	d.mu.Unlock()
	if v != nil {
		v.mu.Lock()
	}
	return v
}

// start carries on with a visitor who has already started, so that only erase loses a profile.
func (d *Demo) start(w http.ResponseWriter, r *http.Request) {
	v := d.find(r)
	if v != nil && v.expired() {
		v.mu.Unlock() // The next sweep erases them.
		v = nil
	}
	if v == nil {
		var err error
		if v, err = d.admit(); err != nil {
			d.answer(w, view{}, err)
			return
		}
		ui.SetCookie(w, r, cookieName, Path, v.cookie, int(lifetime.Seconds()))
	}
	d.act(w, r, v, look)
}

func (d *Demo) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 2*browser.MaxSignIn)
	proof := r.PostFormValue("proof")
	d.act(w, r, d.find(r), func(v *visitor, ctx context.Context) error { return v.signIn(ctx, proof) })
}

func (d *Demo) erase(w http.ResponseWriter, r *http.Request) {
	if v := d.find(r); v != nil {
		err := d.dismiss(r.Context(), v)
		if v.mu.Unlock(); err != nil {
			d.answer(w, view{}, err)
			return
		}
	}
	ui.SetCookie(w, r, cookieName, Path, "", -1)
	d.welcome(w, "Erased. Nothing of your input is left on the server.")
}

// act answers with the outcome of an action on a locked visitor, who may be nil, and unlocks them.
func (d *Demo) act(w http.ResponseWriter, r *http.Request, v *visitor, do action) {
	shown, err := view{}, tactus.ErrNoSession
	if v != nil {
		shown, err = d.apply(r.Context(), v, do)
	}
	switch {
	case !errors.Is(err, tactus.ErrNoSession):
		d.answer(w, shown, err)
	case v == nil && r.Method != http.MethodPost:
		d.welcome(w, "")
	default:
		d.welcome(w, "That visit has ended, and its input is erased.")
	}
}

func (d *Demo) apply(ctx context.Context, v *visitor, do action) (shown view, err error) {
	defer v.mu.Unlock()
	if err = tactus.ErrNoSession; !v.expired() {
		err = do(v, ctx)
	}
	if err == nil {
		d.listen(v)
		shown, err = v.view(ctx)
	}
	if errors.Is(err, tactus.ErrNoSession) {
		if err := d.dismiss(ctx, v); err != nil {
			return view{}, err
		}
	}
	return shown, err
}

// welcome shows the first screen, with the simulation's thief as an example.
func (d *Demo) welcome(w http.ResponseWriter, notice string) {
	s, err := d.simulation()
	s.example.Phase, s.example.Notice = welcome, notice
	d.answer(w, s.example, err)
}

func (d *Demo) showFrame(w http.ResponseWriter, r *http.Request) {
	s, err := d.simulation()
	if err != nil {
		d.answer(w, view{}, err)
		return
	}
	frame, _ := strconv.Atoi(r.FormValue("frame")) // Anything else starts at the beginning.
	d.answer(w, s.frames[min(max(frame, 0), len(s.frames)-1)], nil)
}

func (d *Demo) answer(w http.ResponseWriter, shown view, err error) {
	if err == nil {
		err = ui.Render(w, http.StatusOK, pages(), "page", shown)
	}
	_, refused := errors.AsType[refusal](err)
	switch {
	case refused:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case errors.Is(err, errFull):
		http.Error(w, "The demo is full. Try again in a few minutes, or watch the simulation.", http.StatusServiceUnavailable)
	case server.IsOutage(err):
		http.Error(w, "The demo's store is unavailable. Try again shortly.", http.StatusServiceUnavailable)
	case err != nil:
		d.log.Error("serving the demo", "error", err)
		http.Error(w, "Something went wrong. The server's log says what.", http.StatusInternalServerError)
	}
}

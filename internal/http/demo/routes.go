package demo

import (
	"context"
	_ "embed" // For the page.
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/web"
)

const cookieName = "tactus_demo"

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *template.Template { return template.Must(ui.Templates().Parse(pageSource)) })

// routes answers every call but the collector's with the whole page, whose
// script takes the parts that have changed.
func (d *Demo) routes(events http.Handler) http.Handler {
	d.mux = http.NewServeMux()
	d.mux.Handle("GET /demo/demo.js", ui.Asset("text/javascript", web.DemoScript))
	d.mux.Handle("GET /demo/demo.css", ui.Asset("text/css", web.DemoStyle))
	d.mux.Handle("GET /demo/icon.svg", ui.Asset("image/svg+xml", web.Icon))
	d.mux.Handle("GET /demo/keyboard.js", ui.Asset("text/javascript", web.DemoKeyboardScript))
	d.mux.HandleFunc("GET /demo/keyboard", d.showKeyboard)
	d.mux.Handle("POST /demo/v1/events", http.StripPrefix(strings.TrimSuffix(Path, "/"), events))
	d.mux.Handle("GET /demo/{$}", d.visit(func(*visitor, context.Context) error { return nil }))
	d.mux.Handle("POST /demo/advance", d.visit((*visitor).advance))
	d.mux.Handle("POST /demo/hand-over", d.visit((*visitor).handOver))
	d.mux.Handle("POST /demo/confirm", d.visit((*visitor).confirm))
	d.mux.Handle("POST /demo/start", d.start(func() (script, error) { return nil, nil }))
	d.mux.Handle("POST /demo/simulate", d.start(d.script))
	d.mux.HandleFunc("POST /demo/erase", func(w http.ResponseWriter, r *http.Request) {
		err := d.leave(r)
		if err == nil {
			ui.SetCookie(w, r, cookieName, Path, "", -1)
		}
		d.answer(w, emptyView("Erased. Nothing of your typing is left on the server."), err)
	})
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

func (d *Demo) leave(r *http.Request) error {
	v := d.find(r)
	if v == nil {
		return nil
	}
	defer v.mu.Unlock()
	return d.dismiss(r.Context(), v)
}

func (d *Demo) start(choose func() (script, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var v *visitor
		play, err := choose()
		if err == nil {
			err = d.leave(r)
		}
		if err == nil {
			v, err = d.admit(r.Context(), play)
		}
		if err != nil {
			d.answer(w, view{}, err)
			return
		}
		ui.SetCookie(w, r, cookieName, Path, v.cookie, int(lifetime.Seconds()))
		d.listen(v)
		shown, err := v.view(r.Context())
		v.mu.Unlock()
		d.answer(w, shown, err)
	}
}

func (d *Demo) visit(do func(*visitor, context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		shown, err := d.act(r, do)
		d.answer(w, shown, err)
	}
}

func (d *Demo) act(r *http.Request, do func(*visitor, context.Context) error) (shown view, err error) {
	const over = "That visit has ended, and its typing is erased."
	v, ctx := d.find(r), r.Context()
	if v == nil && r.Method == http.MethodPost {
		return emptyView(over), nil
	} else if v == nil {
		return emptyView(""), nil
	}
	defer v.mu.Unlock()
	if err = tactus.ErrNoSession; !v.expired() {
		err = do(v, ctx)
	}
	if err == nil {
		d.listen(v)
		shown, err = v.view(ctx)
	}
	if errors.Is(err, tactus.ErrNoSession) {
		return emptyView(over), d.dismiss(ctx, v)
	}
	return shown, err
}

func (d *Demo) answer(w http.ResponseWriter, shown view, err error) {
	if err == nil {
		err = ui.Render(w, http.StatusOK, page(), "page", shown)
	}
	switch {
	case errors.Is(err, errFull), errors.Is(err, errNoScript):
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case server.IsOutage(err):
		http.Error(w, "the demo's store is unavailable; try again shortly", http.StatusServiceUnavailable)
	case err != nil:
		d.log.Error("serving the demo", "error", err)
		http.Error(w, "something went wrong; the server's log says what", http.StatusInternalServerError)
	}
}

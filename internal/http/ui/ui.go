// Package ui holds what the demo and the console have in common: plain words
// for verdicts and reasons, charts, and the rules for serving a page.
package ui

import (
	"bytes"
	_ "embed" // For the templates.
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/tactus-auth/tactus"
)

//go:embed ui.html
var shared string

// Templates returns a set that holds the shared templates and functions.
func Templates() *template.Template {
	return template.Must(template.New("ui").Funcs(template.FuncMap{
		"verdict": VerdictWords, "reason": ReasonWords, "explain": explain, "action": ActionWords, "score": score, "count": count,
		"elapsed": elapsed, "chance": Chance,
		"shownVerdicts": func() []tactus.Verdict { return []tactus.Verdict{tactus.Match, tactus.Uncertain, tactus.Mismatch} },
	}).Parse(shared + authorshipTemplates))
}

// Render answers with a template's output, or writes nothing and returns its error.
func Render(w http.ResponseWriter, status int, t *template.Template, name string, data any) error {
	var page bytes.Buffer
	if err := t.ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the client has gone
	return nil
}

// Asset serves a file that is built in.
func Asset(mediaType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = w.Write(content) // the client has gone
	}
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Protect keeps a handler's pages out of caches and frames, lets them load only
// their own files, and refuses the forms and scripts of other origins.
func Protect(handler http.Handler) http.Handler {
	handler = http.NewCrossOriginProtection().Handler(handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		handler.ServeHTTP(w, r)
	})
}

// SetCookie sets a cookie that neither scripts nor other sites' forms can use, or with
// a negative age removes it. Behind a proxy, a posted request's Origin or the proxy's
// own header says whether the browser is using TLS.
func SetCookie(w http.ResponseWriter, r *http.Request, name, path, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Path: path, Value: value, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://") || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func score(s float64) string {
	if math.Abs(s) < 0.05 {
		return "0.0"
	}
	return strings.Replace(fmt.Sprintf("%+.1f", s), "-", "−", 1)
}

func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

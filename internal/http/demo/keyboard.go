package demo

import (
	_ "embed" // For the page.
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/touch"
)

//go:embed keyboard.html
var keyboardSource string

var keyboardPage = sync.OnceValue(func() *template.Template { return template.Must(ui.Templates().Parse(keyboardSource)) })

// showKeyboard serves the page of the touch keyboard, which sends nothing back.
func (d *Demo) showKeyboard(w http.ResponseWriter, _ *http.Request) {
	const policy = "Content-Security-Policy"
	w.Header().Set(policy, strings.Replace(w.Header().Get(policy), "script-src", "script-src 'wasm-unsafe-eval'", 1))
	err := ui.Render(w, http.StatusOK, keyboardPage(), "keyboard", map[string]any{
		"EnrollKeys": touch.MinProfile,
		"Verdicts":   []tactus.Verdict{tactus.Learning, tactus.Insufficient, tactus.Match, tactus.Uncertain, tactus.Mismatch},
	})
	if err != nil {
		d.answer(w, view{}, err)
	}
}

package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const keepLog = `logged = []; console.info = (_, text) => logged.push(text);`

// awaitLog waits for a line of the console to hold a text, and then forgets the lines so far.
func awaitLog(t *testing.T, tab *browsertest.Tab, text string) {
	t.Helper()
	browsertest.Wait(t, fmt.Sprintf("%q in the console", text), func() bool {
		return strings.Contains(browsertest.Eval[string](tab, "logged.join()"), text)
	})
	tab.Run("logged = []")
}

func TestDebuggingSaysWhyAFieldIsNotTimed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, signIn+`<input id=text><input id=word type=password><input id=userPin>
		<input id=box maxlength=1><input id=ignored data-tactus-ignore><input id=tick type=checkbox><iframe id=editor></iframe>`))
	tab.Run(keepLog + `Object.assign(word, {id: "amount", type: "text"}); import("` + s.tactus.URL + `/tactus-debug.js")`)
	awaitLog(t, tab, "recording keys")
	for _, test := range [][2]string{
		{"text", `<input> "text" is timed as free typing`},
		{"email", `is timed as the entry "email"`},
		{"password", "is not timed: its type"},
		{"amount", "this element was a secret field earlier"},
		{"userPin", `"Pin" in its name`},
		{"box", "a few characters"},
		{"ignored", "data-tactus-ignore"},
		{"tick", "takes no text"},
		{"editor", "only a collector inside a frame"},
	} {
		tab.Focus("#" + test[0])
		awaitLog(t, tab, test[1])
	}
}

func TestDebuggingSaysWhatIsRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(`data-debug`, signIn+field))
	tab.Run(keepLog)
	browsertest.Wait(t, "the debug script", func() bool {
		tab.Focus("#text")
		tab.Focus("#email")
		return browsertest.Eval[bool](tab, `logged.join().includes("the collector is not recording")`)
	})

	tab.Run("Tactus.start()")
	awaitLog(t, tab, "no token")
	typeInto(tab, "#email", address)
	tab.Focus("#text")
	awaitLog(t, tab, `the entry "email" is complete, with 15 keystrokes`)

	tab.Run(`Tactus.start({token: "ann"})`)
	tab.Play(typing(1))
	flush(tab)
	awaitLog(t, tab, "delivered 1 keystrokes, 0 entries, 0 pointer steps")
	s.answerAlways(http.StatusUnauthorized)
	prove(tab)
	awaitLog(t, tab, "got 401")
}

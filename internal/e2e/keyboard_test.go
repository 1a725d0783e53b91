package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const keyboardPage = `<!doctype html><meta name="viewport" content="width=device-width">
<script src="%[1]s/tactus.js"></script><script type="module" src="%[1]s/tactus-keyboard.mjs"></script>
<input id="text" inputmode="none"><input id="secret" type="password" inputmode="none">
<tactus-keyboard id="kb" style="opacity:0"></tactus-keyboard>`

// tapInto presses the keys with the given labels in turn, a quarter of a key right of their middles.
func tapInto(tab *browsertest.Tab, field string, count int, labels ...string) {
	tab.Run(field + ".focus()")
	keys := browsertest.Eval[map[string]struct{ X, Y float64 }](tab, `Object.fromEntries(
		[...kb.shadowRoot.querySelectorAll("button")].filter((b) => b.offsetWidth).map((b) => {
			const {x, y, width, height} = b.getBoundingClientRect();
			return [b.ariaLabel.toLowerCase(), {X: x + 0.75 * width, Y: y + 0.5 * height}];
		}))`)
	var touches []browsertest.Touch
	for i, k := range people.Session(0, 0, count).Segments[0] {
		key := keys[labels[i%len(labels)]]
		land := browsertest.Touch{Phase: browsertest.Land, At: k.Press + 100*float64(i), X: key.X, Y: key.Y, Pressure: 0.5, Radius: float64(8 + i%3)}
		lift := land
		lift.Phase, lift.At = browsertest.Lift, land.At+min(k.Hold(), 95)
		touches = append(touches, land, lift)
	}
	tab.Touch(touches...)
}

func TestTheKeyboardReachesTheService(t *testing.T) {
	t.Parallel()
	const touched = 40
	s := newService(t, tactus.Policy{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, keyboardPage, s.url)
	}))
	t.Cleanup(site.Close)
	s.collectPresses = true
	s.start(site.URL)
	session := must.Have(s.StartSession(t.Context(), "ann", true))(t)
	tab := browsertest.Open(t, site.URL)
	tab.Phone()

	tab.Run(fmt.Sprintf(`Tactus.start({token: %q}); kb.start()`, session.Token))
	tapInto(tab, "text", touched, "a", "h", "space", "e", "backspace")
	tapInto(tab, "secret", 4, "z")
	tab.Run(fmt.Sprintf(`kb.start({send: "presses", account: "ann", token: %q})`, session.Token))
	tapInto(tab, "secret", 4, "z")
	tapInto(tab, "text", admin.MinPressBatch, "shift", "a", "space", "enter", "backspace")
	tab.Run(`kb.flush()`)
	browsertest.Wait(t, "a flush", func() bool { return browsertest.Eval[bool](tab, "Tactus.flush()") })
	if got := s.check(session.ID); got.Keystrokes != touched {
		t.Errorf("after %d presses without keys, the session is %+v", touched, got)
	}
	must.Succeed(t, s.EndSession(t.Context(), session.ID))

	var export tactus.Export
	must.Succeed(t, json.Unmarshal(must.Have(s.Export(t.Context(), "ann"))(t), &export))
	if len(export.Devices) != 1 || export.Devices[0].Mode != "touch" || len(export.Devices[0].Touches) != touched {
		t.Fatalf("the profile has %+v", export.Devices)
	}
	for _, touch := range export.Devices[0].Touches {
		if x := *touch[0]; x < 0.1 || x > 0.4 {
			t.Errorf("an offset of 0.25 was stored as %v", x)
		}
	}
	counts := map[string]int{}
	var batches [][]admin.KeyedPress
	must.Succeed(t, json.Unmarshal(must.Get(json.Marshal(export.Presses)), &batches))
	for _, press := range slices.Concat(batches...) {
		counts[press.Key]++
	}
	if each := admin.MinPressBatch / 5; len(counts) != 5 || counts["a"] != each || counts["Space"] != each {
		t.Errorf("the uploaded keys are %v", counts)
	}
}

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// Keystrokes typed to enrol, by the owner later, and then by a stranger.
const enrolled, returned, takenOver = 600, 200, 300

var people = simulate.Population{Seed: 1}

// A page is a text area and the script tag, on another origin than its service.
type page struct {
	*service
	address string
}

func newPage(t *testing.T) page {
	s := newService(t, tactus.Policy{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A field with nothing to draw takes keys faster.
		_, _ = fmt.Fprintf(w, `<!doctype html><script src="%s/tactus.js" data-token="%s" data-collect="%s" data-start></script>
			<textarea maxlength="0" style="opacity:0"></textarea>`,
			s.url, html.EscapeString(r.FormValue("token")), html.EscapeString(cmp.Or(r.FormValue("collect"), "keys")))
	}))
	t.Cleanup(site.Close)
	s.start(site.URL)
	return page{s, site.URL}
}

func (p page) session(trusted bool) client.NewSession {
	return must.Have(p.StartSession(p.t.Context(), "owner", trusted))(p.t)
}

func (p page) open(session client.NewSession) *browsertest.Tab {
	tab := browsertest.Open(p.t, p.address+"?token="+session.Token)
	tab.Focus("textarea")
	return tab
}

// typeIn plays typing, and returns once the service has it all.
func typeIn(t *testing.T, tab *browsertest.Tab, typing timeline.Timeline) {
	t.Helper()
	tab.Play(typing)
	browsertest.Wait(t, "a flush", func() bool { return browsertest.Eval[bool](tab, "Tactus.flush()") })
}

// takeover enrols an owner in one session, and returns the state of a second
// after the owner's typing and after the stranger's.
func takeover(t *testing.T, first, later, stranger timeline.Timeline) (asOwner, asStranger client.Session) {
	p := newPage(t)
	enrolment := p.session(true)
	tab := p.open(enrolment)
	typeIn(t, tab, first)
	if got := p.check(enrolment.ID).Keystrokes; got != first.Len() {
		t.Errorf("%d of %d keystrokes arrived", got, first.Len())
	}
	must.Succeed(t, p.EndSession(t.Context(), enrolment.ID))
	p.wantStoredAsPlayed(first)

	visit := p.session(false)
	tab.Go(p.address + "?token=" + visit.Token)
	tab.Focus("textarea")
	typeIn(t, tab, later)
	asOwner = p.check(visit.ID)
	typeIn(t, tab, stranger)
	asStranger = p.check(visit.ID)
	t.Logf("owner: %s (%.1f); stranger: %s (%.1f)", asOwner.Verdict, asOwner.Score, asStranger.Verdict, asStranger.Score)
	return asOwner, asStranger
}

// wantStoredAsPlayed finds each stored run in the typing that was played. Stored
// runs are shifted, so times count from a run's first press.
func (p page) wantStoredAsPlayed(typing timeline.Timeline) {
	var export struct {
		Devices []struct{ Runs [][]client.Keystroke }
	}
	must.Succeed(p.t, json.Unmarshal(must.Have(p.Export(p.t.Context(), "owner"))(p.t), &export))
	played, stored, worst := typing.Segments[0], 0, 0.0
	for _, device := range export.Devices {
		for _, run := range device.Runs {
			best := math.Inf(1)
			for from := range len(played) - len(run) + 1 {
				shift, off := run[0][0]-played[from].Press, 0.0
				for i, k := range run {
					off = max(off, math.Abs(k[0]-shift-played[from+i].Press), math.Abs(k[1]-shift-played[from+i].Release))
				}
				best = min(best, off)
			}
			stored, worst = stored+len(run), max(worst, best)
		}
	}
	p.t.Logf("%d keystrokes stored, within %.2f ms of those played", stored, worst)
	if stored < tactus.MinProfile || worst > 1 {
		p.t.Errorf("want at least %d, within 1 ms", tactus.MinProfile)
	}
}

func TestAStrangerTakingOverIsAMismatch(t *testing.T) {
	t.Parallel()
	owner, stranger := takeover(t, people.Session(0, 0, enrolled), people.Session(0, 1, returned), people.Session(1, 0, takenOver))
	if owner.Verdict != client.Match || owner.Action != client.Allow {
		t.Errorf("the owner got %+v", owner)
	}
	if stranger.Verdict != client.Mismatch || stranger.Action != client.Challenge {
		t.Errorf("the stranger got %+v", stranger)
	}
}

// essays returns, in the table's order, those that are long enough and in one piece.
func essays(t *testing.T) []table.Sample {
	return slices.DeleteFunc(corpustest.Read(t, "klicke-test"), func(s table.Sample) bool {
		return len(s.Timeline.Segments) > 1 || s.Timeline.Len() < 2*enrolled
	})
}

// The owners are the writers of the first five essays. Each
// enrols with their essay's start, returns with its end, and yields to the next.
func TestRealStrangersTakingOverAreMismatches(t *testing.T) {
	t.Parallel()
	const owners, most = 5, 3
	samples := essays(t)
	browsertest.Open(t, "about:blank").Close() // with no browser, skip here and not in the subtests
	var matched, caught atomic.Int32
	var wg sync.WaitGroup // they mostly wait for the browser, so all run at once
	for i, sample := range samples[:owners] {
		wg.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				essay := sample.Timeline
				owner, stranger := takeover(t, essay.Head(enrolled), essay.Tail(returned), samples[i+1].Timeline.Tail(takenOver))
				if owner.Verdict == client.Match {
					matched.Add(1)
				}
				if owner.Verdict != client.Mismatch && stranger.Verdict == client.Mismatch {
					caught.Add(1)
				}
			})
		})
	}
	wg.Wait()
	if matched.Load() < most || caught.Load() < most {
		t.Errorf("%d owners matched and %d strangers were caught; want %d of %d", matched.Load(), caught.Load(), most, owners)
	}
}

// The typing is what matches in TestAStrangerTakingOverIsAMismatch.
func TestABrowserThatAnnouncesAutomationNeverMatches(t *testing.T) {
	t.Parallel()
	p := newPage(t)
	must.Have(p.engine.Enroll(t.Context(), "owner", people.Session(0, 0, enrolled)))(t)
	session := p.session(true)
	tab := p.open(session)
	tab.Do(browsertest.Call(emulation.SetAutomationOverride, emulation.SetAutomationOverrideParams{Enabled: true}))
	typeIn(t, tab, people.Session(0, 1, returned))

	if got := p.check(session.ID); got.Action != client.Challenge || !slices.Contains(got.Reasons, "automation") || got.Keystrokes != returned {
		t.Errorf("got %+v", got)
	}
	_, windows, err := p.engine.SessionHistory(t.Context(), session.ID)
	must.Succeed(t, err)
	if len(windows) == 0 || slices.ContainsFunc(windows, func(window tactus.Window) bool { return window.Verdict == tactus.Match }) {
		t.Errorf("got windows %+v", windows)
	}
	must.Succeed(t, p.EndSession(t.Context(), session.ID))
	if learnt := must.Have(p.Account(t.Context(), "owner"))(t).Keystrokes; learnt != enrolled {
		t.Errorf("the profile grew from %d keystrokes to %d", enrolled, learnt)
	}
}

func TestTwoTabsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	const turns, each = 6, 27 // not a whole batch, so that both tabs always hold some
	p := newPage(t)
	session := p.session(true)
	tabs := []*browsertest.Tab{p.open(session), p.open(session)}
	typing := people.Session(0, 0, turns*each)
	for turn := range turns {
		tabs[turn%2].Play(typing.Slice(turn*each, (turn+1)*each))
	}
	for _, tab := range tabs {
		tab.Close() // with no flush
	}
	browsertest.Wait(t, "both tabs' typing", func() bool { return p.check(session.ID).Keystrokes >= typing.Len() })
	if got, learnt := p.check(session.ID), must.Have(p.Account(t.Context(), "owner"))(t); got.Keystrokes != typing.Len() || learnt.Keystrokes != typing.Len() {
		t.Errorf("of %d keystrokes, %d arrived and %d were learnt", typing.Len(), got.Keystrokes, learnt.Keystrokes)
	}
}

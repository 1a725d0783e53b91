package console

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
)

const allSessions = "/console/sessions?show=started"

// takeOver plays one in the site's session, which ends at 12:10.
func (s *site) takeOver(label string, from tactus.Context) {
	ctx := s.tb.Context()
	s.types(0, 200)
	s.ahead.Add(int64(5 * time.Minute))
	s.types(1, 300)
	s.ahead.Add(int64(time.Minute))
	must.Have(s.Engine.Check(ctx, s.session.ID, tactus.Check{Label: label, Context: from}))(s.tb)
	s.ahead.Add(int64(4 * time.Minute))
	must.Have(s.Engine.RejectSession(ctx, s.session.ID))(s.tb)
	must.Succeed(s.tb, s.Engine.EndSession(ctx, s.session.ID))
}

// visitOften adds ordinary sessions over some hours, of which a third are challenged.
func (s *site) visitOften(sessions int, hours time.Duration) {
	const together = 25
	for first := 0; first < sessions; first += together {
		var wg sync.WaitGroup
		for i := first; i < min(first+together, sessions); i++ {
			wg.Go(func() {
				id := must.Get(s.Engine.StartSession(s.tb.Context(), fmt.Sprintf("user%d@shop.example", i%80), i%3 > 0)).ID
				must.Get(s.Engine.Check(s.tb.Context(), id, tactus.Check{Label: "checkout"}))
			})
		}
		wg.Wait()
		s.ahead.Add(int64(hours * time.Hour * together / time.Duration(sessions)))
	}
	must.Have(s.Engine.Sweep(s.tb.Context()))(s.tb)
}

func TestYesterdaysTakeoverIsFoundAmong500Sessions(t *testing.T) {
	s := newSite(t)
	s.takeOver("transfer", tactus.Context{"ip": "192.0.2.7"})
	s.visitOften(499, 22)
	s.page("/console/", "500")

	tab := s.openSignedIn(t, "/console/") // and the rest takes two clicks
	follow(tab, "#needs-look")
	follow(tab, "#sessions a")
	page := browsertest.Eval[string](tab, `document.body.innerText`)
	for _, want := range []string{hostile, "since 15 Jan 12:05:00 UTC, at keystroke", "Check of transfer", "192.0.2.7", "Failed a second factor", "15 Jan 12:10:00"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q: %s", want, page)
		}
	}
	for _, verdict := range []string{"match", "mismatch"} {
		if browsertest.Eval[int](tab, `document.querySelectorAll("#evidence .channel .symbol.`+verdict+`").length`) == 0 {
			t.Errorf("the chart of typing shows no %s", verdict)
		}
	}
}

func TestTheSitesStringsStayText(t *testing.T) {
	s := newSite(t)
	s.session = must.Get(s.Engine.Start(t.Context(), tactus.Start{Account: hostile, Context: tactus.Context{hostile: hostile}}))
	s.takeOver(hostile, tactus.Context{"<script>": "</td>" + hostile})
	session := links(s.page("/console/sessions"), "/console/sessions/")[0]
	for path, times := range map[string]int{"/console/sessions": 2, session: 8, "/console/account" + named: 4} {
		page := s.page(path)
		if n := strings.Count(html.UnescapeString(page), hostile); n != times || strings.Contains(page, "<img") || strings.Contains(page, "<script>") || strings.Contains(page, s.session.ID) {
			t.Errorf("%s shows the text %d times, want %d: %s", path, n, times, page)
		}
	}
}

func TestTheQueuesFilters(t *testing.T) {
	s := newSite(t)
	s.takeOver("", nil)
	s.visitOften(75, 1)
	s.ahead.Add(int64(oneDay))
	must.Get(s.Engine.StartSession(t.Context(), "user7@shop.example", false))
	for query, want := range map[string]int{
		"":                                      1,
		"show=mismatch&to=2030-01-15":           1,
		"show=mismatch&from=2030-01-16":         0,
		"show=replay":                           0,
		"show=challenged_thin_profile":          25,
		"show=started&name=user7@shop.example":  2,
		"show=started&from=2030-01-16":          1,
		"show=untrusted&live=1&from=2030-01-16": 1,
		"live=1":                                0,
	} {
		if got := len(links(s.page("/console/sessions?"+query), "/console/sessions/")); got != want {
			t.Errorf("%q lists %d sessions, want %d", query, got, want)
		}
	}
	s.page("/console/sessions?name=IMG", "Did you mean", hostile)
	for _, query := range []string{"show=x", "show=%00", "from=yesterday", "cursor=1"} {
		if w := s.send("GET /console/sessions?"+query, "", s.as(Viewer)...); w.Code != http.StatusBadRequest {
			t.Errorf("%q got %d", query, w.Code)
		}
	}
}

func TestAnAccountsTimelineShowsEachThingOnce(t *testing.T) {
	s := newSite(t)
	for i := range pageSize + 10 {
		if s.ahead.Add(int64(40 * time.Second)); i == 9 { // where the pages meet
			must.Get(s.Engine.EnrollAll(t.Context(), []tactus.Sample{{Account: hostile, Typing: withoutHolds(people.Session(0, 2, 400))}}))
		}
		must.Get(s.Engine.StartSession(t.Context(), hostile, false))
	}
	var all string
	for path := "/console/account" + named; path != ""; {
		page := s.page(path, "15 Jan 2030 12:06")
		all, path = all+page, cmp.Or(links(page, nextLink)...)
	}
	if sessions, devices := len(links(all, "/console/sessions/")), strings.Count(all, "New device"); sessions != pageSize+11 || devices != 2 {
		t.Errorf("the timeline has %d sessions and %d devices", sessions, devices)
	}
}

func TestEndingASessionAndMarkingItAsFraud(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.ahead.Add(int64(time.Minute))
	s.session = must.Get(s.Engine.StartSession(ctx, hostile, true))
	must.Succeed(t, s.Engine.AddBatch(ctx, s.session.Token, tactus.Batch{Keys: withoutHolds(people.Session(1, 1, 400)).Segments[0]}))
	session, asAdmin := links(s.page(allSessions), "/console/sessions/")[0], s.as(Admin)
	for _, step := range []struct {
		action, shown string
		devices       int
	}{{"end", "added device or browser 2", 2}, {"fraud", "Has kept none of it", 1}} {
		for range 2 { // a double click
			if w := s.send("POST "+session+"/"+step.action, "", asAdmin...); w.Header().Get("Location") != session {
				t.Errorf("%s got %d %s", step.action, w.Code, w.Body)
			}
		}
		s.page(session, step.shown, "Ended by an admin", "console admin")
		if got := must.Get(s.Engine.Account(ctx, hostile)); len(got.Devices) != step.devices {
			t.Errorf("after %s the account is %+v", step.action, got)
		}
	}
	s.page("/console/sessions", "Marked as fraud")
	if page := s.page("/console/audit", "Ended a session</a>", "Marked a session as fraud</a>"); len(links(page, session)) != 2 {
		t.Errorf("the audit log is %s", page)
	}
}

func TestTheAuditLogsPages(t *testing.T) {
	s := newSite(t)
	for i := range pageSize + 5 {
		s.ahead.Add(int64(time.Duration(i%2) * time.Hour))
		must.Get(s.Engine.Export(t.Context(), hostile))
	}
	for query, want := range map[string]int{"": pageSize + 6, "action=enroll": 1, "action=export&to=2030-01-15": 23, "from=2030-01-16": 32, "name=bob": 0} {
		got := 0
		for path := "/console/audit?" + query; path != ""; {
			page := s.page(path)
			got, path = got+len(links(page, "/console/account?")), cmp.Or(links(page, nextLink)...)
		}
		if got != want {
			t.Errorf("%q lists %d entries, want %d", query, got, want)
		}
	}
}

func TestSearchIgnoresAccents(t *testing.T) {
	s := newSite(t)
	for search, name := range map[string]string{"Jos%C3%A9": "Jose\u0301", "muller": "Müller", "STRASSE": "straße", "soren": "Søren", "zoe%CC%88": "Zoë"} {
		must.Get(s.Engine.Enroll(t.Context(), name, people.Session(0, 0, 20)))
		s.page("/console/accounts?search="+search, "<bdi>"+name+"</bdi></a></td>")
	}
}

func withoutHolds(typing timeline.Timeline) timeline.Timeline {
	return typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: k.Press, Release: k.Press}
	})
}

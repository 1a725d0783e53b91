package demo

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/mobile"
	"github.com/tactus-auth/tactus/timeline"
)

// enrolEntries signs in until the next sign-in can be judged.
func (g *guest) enrolEntries() *guest {
	g.signIn(owner).expect(ownerVisits, "sign-in 1 of 2", "Learning The site should Allow").call("sign-out")
	return g.signIn(owner).expect(ownerVisits, "sign-in 2 of 2", "Learning The site should Allow").call("sign-out")
}

func TestAShortVisitIsJudgedFromTheThirdSignIn(t *testing.T) {
	s := newSite(t)
	g, bystander := s.guest().call("start").enrolEntries(), s.guest().call("start")
	g.signIn(owner).expect(ownerVisits, "It knew you", "Match The site should Allow", "to 1 for the owner", "Mouse Silent until fitted")
	g.call("invite-friend").expect(friendVisits, "3 learnt")
	g.signIn(friend).expect(friendVisits, "It knew that was not you", "Mismatch The site should Ask for a second factor", "to 1 against")
	if counts := must.Get(admin.Of(s.engine).CountSessions(t.Context(), s.engine.Now())); counts["challenged"] != 1 {
		t.Errorf("got %+v, want one challenge", counts)
	}
	g.call("sign-out").expect(friendVisits, "3 learnt")
	if account := must.Get(s.engine.Account(t.Context(), g.account())); len(account.Devices) != 1 || len(account.Devices[0].Entries) != 3 {
		t.Errorf("the profile has %+v, want the owner's three entries", account.Devices)
	}
	bystander.call("refresh").expect(ownerVisits, "for the first time")

	late := g.signIn(friend).batch(writingOf(friend, 0, 10))
	g.call("erase").expect(welcome, "Erased")
	bystander.call("erase")
	if status, _ := g.send(http.MethodPost, "/demo/v1/events", late, nil); status != http.StatusUnauthorized {
		t.Errorf("an erased visitor's token got %d", status)
	}
	if left := s.holds(s.engine) + s.holds(s.real) + len(s.visitors) + len(s.typists); left != 0 {
		t.Errorf("%d things are left", left)
	}
}

func TestASignInThatCannotBeComparedIsExplainedAndNotCounted(t *testing.T) {
	g := newSite(t).guest().call("start")
	refused := func(want refusal, entries ...timeline.Entry) {
		t.Helper()
		if status := g.submit(entries...); status != http.StatusUnprocessableEntity || !strings.Contains(g.page, string(want)) {
			t.Errorf("got %d %s, want %s", status, g.page, want)
		}
	}
	refused(errNoEntry)
	refused(errShortEntry, timeline.Entry{Field: "email", Keys: entryOf(owner, 1, "ann@a.io")})
	g.signIn(owner).call("sign-out")
	refused(errOtherEntry, timeline.Entry{Field: "email", Keys: entryOf(owner, 2, address+".uk")})
	g.signIn(owner).expect(ownerVisits, "sign-in 2 of 2")
}

func TestWritingEndsInATakeoverAndLeadsToTheGuide(t *testing.T) {
	g := newSite(t).guest().call("start").call("write")
	g.writes(owner, 50).expect(enrolling, "50 of 400 keystrokes")
	if kept := g.typists[g.data("token")].typing.Len(); kept != 50 {
		t.Errorf("the charts have %d keystrokes", kept)
	}
	g.writes(owner, 350).expect(ownerWrites, "Keep typing, and it will judge")
	g.writes(owner, 200).expect(ownerWrites, "to 1 for the owner")
	g.call("hand-over").writes(friend, 200).expect(friendWrites, "It noticed the change of hands", "handed over", "Mismatch The site")
	if g.call("finish").expect(finished, "Now add it to your site"); !strings.Contains(g.page, `docs/integration.md"`) {
		t.Error("the last step has no link to the guide")
	}
	g.call("go-back").call("confirm").expect(ownerWrites, "Learning how you type now", "Learning The site should Allow")
}

func TestRepeatingAnActionChangesNothing(t *testing.T) {
	g := newSite(t).guest().call("start").enrolEntries().signIn(owner)
	account := g.account()
	for _, name := range []string{"start", "invite-friend", "sign-out", "write", "hand-over", "finish", "go-back"} {
		if once := g.call(name).page; g.call(name).page != once || g.account() != account {
			t.Errorf("a second %s changed the page", name)
		}
	}
}

func TestAFriendWhoTypesRightAfterEnrolmentIsAMismatch(t *testing.T) {
	g := newSite(t).guest().call("start").call("write").writes(owner, enrollKeys)
	g.writes(friend, 200).writes(owner, 200).expect(ownerWrites, "This reads as someone else", "Mismatch The site")
	g.call("confirm").expect(ownerWrites, "Learning how you type now", "Learning The site should Allow")
}

func TestAFriendWhoTypesDuringEnrolmentStopsIt(t *testing.T) {
	g := newSite(t).guest().call("start").call("write").writes(owner, 250)
	g.writes(friend, 250).expect(enrolling, "Learning has stopped", "Mismatch The site")
	g.call("confirm").expect(enrolling, "Your turn", "500 of 700 keystrokes")
	g.writes(owner, 200).expect(ownerWrites, "Keep typing")
}

func TestHeadingsAgreeWithTheBadge(t *testing.T) {
	// Each phrase belongs to one verdict, and a live heading that judges must have one.
	phrases := map[tactus.Verdict][]string{
		tactus.Match:     {"knew you", "knows you", "for you", "reads as you", "knows the owner"},
		tactus.Mismatch:  {"someone else", "not you", "noticed", "wrong person"},
		tactus.Uncertain: {"ot sure"},
	}
	for _, p := range []phase{ownerVisits, friendVisits, ownerWrites, friendWrites} {
		for verdict := range phrases {
			for _, simulated := range []bool{false, true} {
				shown := view{Phase: p, Token: "t", Simulated: simulated, State: tactus.SessionState{Result: tactus.Result{Verdict: verdict}}}
				heading := shown.Story().Heading
				for other, its := range phrases {
					has := slices.ContainsFunc(its, func(phrase string) bool { return strings.Contains(heading, phrase) })
					if has && other != verdict || !has && other == verdict && !simulated {
						t.Errorf("%s in %s is headed %q", verdict, p, heading)
					}
				}
			}
		}
	}
}

func TestWhatKeepsInputFromBeingJudgedIsTheHeading(t *testing.T) {
	s := newSite(t)
	for heading, claims := range map[string]map[string]any{
		"This browser's timer is too coarse": {"timer_step": 100},
		"This reads as a program":            {"automated": true},
	} {
		g := s.guest().call("start")
		g.claims = claims
		g.signIn(owner).expect(ownerVisits, heading, "Sign-in Cannot be judged", "Watch a simulation")
		g.call("sign-out").expect(ownerVisits, "for the first time")
		if g.call("write").writes(owner, enrollKeys+25).expect(enrolling, heading); strings.Contains(g.page, "of 400") {
			t.Errorf("under %q the page still counts keystrokes", heading)
		}
	}
}

func TestAPhoneHasNoHolds(t *testing.T) {
	keys := writingOf(owner, 0, enrollKeys)
	for i, k := range keys {
		keys[i].Release = k.Press
	}
	g := newSite(t).guest().call("start").call("write").types(keys)
	if g.expect(ownerWrites, "goes by the gaps alone"); strings.Contains(g.page, "NaN") {
		t.Errorf("got %s", g.page)
	}
}

func TestOdds(t *testing.T) {
	for score, want := range map[float64]string{
		-0.04: "About even", 0.7: "2 to 1 for the owner", -3: "20 to 1 against", 6.9: "990 to 1 for the owner", -800: "1,000+ to 1 against",
	} {
		if got := odds(score); got != want {
			t.Errorf("%v is %q, want %q", score, got, want)
		}
	}
}

func TestTheSimulationWaitsAfterEachSceneAndUsesEveryChannel(t *testing.T) {
	var got []string
	s := must.Get(sharedSimulation())
	for _, frame := range s.frames {
		if frame.Token != "" || !frame.Simulated {
			t.Fatalf("a frame passes for live: %+v", frame)
		}
		if !frame.Playing {
			got = append(got, string(frame.State.Verdict)+" "+frame.State.Browser)
		}
	}
	if want := "learning known, match known, mismatch new, match known, mismatch known, mismatch known"; strings.Join(got, ", ") != want {
		t.Errorf("it waits at %q, want %s", got, want)
	}
	if !s.example.agrees(tactus.Mismatch, 3) {
		t.Errorf("the first screen shows %+v", s.example.State)
	}
	g := newSite(t).guest()
	for query, want := range map[string]phase{"": ownerVisits, "?frame=-1": ownerVisits, "?frame=x": ownerVisits, "?frame=9999": finished} {
		_, g.page = g.send(http.MethodGet, Path+"simulation"+query, "", nil)
		g.expect(want, "Simulation: made-up people")
	}
}

func TestTheTouchSimulationEndsInAMismatch(t *testing.T) {
	var scenes touchScenes
	must.Succeed(t, json.Unmarshal(must.Get(touchSimulation()), &scenes))
	for i, want := range []string{mobile.Learning, mobile.Match, mobile.Mismatch} {
		if got := scenes[i][len(scenes[i])-1].Verdict; got != want {
			t.Errorf("scene %d ends in %s, want %s", i, got, want)
		}
	}
}

func TestDemoAndRealAccountsAreApart(t *testing.T) {
	s := newSite(t)
	g := s.guest().call("start").call("write")
	demoBatch := g.batch(writingOf(owner, 0, 10))
	realBatch := strings.Replace(demoBatch, g.data("token"), must.Get(s.real.StartSession(t.Context(), "ann", true)).Token, 1)
	for path, batch := range map[string]string{"/demo/v1/events": realBatch, "/v1/events": demoBatch} {
		if status, _ := g.send(http.MethodPost, path, batch, nil); status != http.StatusUnauthorized {
			t.Errorf("%s gave the other side's token %d", path, status)
		}
	}
	for _, path := range []string{"/demo/v1/sessions", "/demo/v1/accounts/ann", "/demo/metrics"} {
		if status, _ := g.send(http.MethodGet, path, "", http.Header{"Authorization": {"Bearer key"}}); status != http.StatusNotFound {
			t.Errorf("%s gave %d", path, status)
		}
	}
	if status, _ := g.send(http.MethodPost, "/demo/erase", "", http.Header{"Sec-Fetch-Site": {"same-site"}}); status != http.StatusForbidden {
		t.Errorf("another origin's call got %d", status)
	}
}

func TestVisitorsAreBoundedAndExpire(t *testing.T) {
	s := newSite(t)
	typist := s.guest().call("start").call("write")
	for range maxVisitors - 1 {
		s.guest().call("start")
	}
	if status, text := s.guest().send(http.MethodPost, "/demo/start", "", nil); status != http.StatusServiceUnavailable {
		t.Errorf("one too many got %d %s", status, text)
	}
	for i, want := range []int{maxVisitors, 1, 1, 1, 1, 0} {
		typist.writes(owner, batchKeys)
		s.ahead.Add(int64(lifetime / 6))
		must.Succeed(t, s.sweep(t.Context()))
		if len(s.visitors) != want {
			t.Fatalf("after %d minutes there are %d visitors, want %d", 10*(i+1), len(s.visitors), want)
		}
	}
	typist.call("refresh").expect(welcome, "has ended")
	if left := s.holds(s.engine); left != 0 {
		t.Errorf("%d things are left", left)
	}
}

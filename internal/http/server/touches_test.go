package server

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/touch"
)

// tapped returns a simulated sitting as the keyboard sends it.
func tapped(subject, sitting, count int) (keys []client.Keystroke, touches []client.Touch) {
	taps, layout := simulate.Population{Seed: 1}.Taps(subject, sitting, count), table.Keys{}
	for _, tap := range taps {
		layout[tap.Key.Name] = tap.Key
	}
	var sample table.Sample
	sample.SetTaps(taps)
	typing := layout.Keyless(sample, true)
	for _, touch := range typing.Touches {
		touches = append(touches, touch.Nullable())
	}
	return pairs(typing.Segments[0]), touches
}

// tap sends a sitting in small batches, and returns the session afterwards.
func (s *service) tap(session client.NewSession, subject, sitting, count int) client.Session {
	keys, touches := tapped(subject, sitting, count)
	for seq, from := 0, 0; from < count; seq, from = seq+1, from+17 {
		to := min(from+17, count)
		must.Succeed(s.t, s.AddBatch(s.t.Context(), client.Batch{
			Token: session.Token, Stream: fmt.Sprint(subject, sitting), Seq: seq, Keys: keys[from:to], Touches: touches[from:to],
		}))
	}
	return must.Have(s.CheckSession(s.t.Context(), session.ID, 0))(s.t)
}

func (s *service) export(account string) (export tactus.Export) {
	must.Succeed(s.t, json.Unmarshal(must.Have(s.Export(s.t.Context(), account))(s.t), &export))
	return export
}

func TestTouchOwnerMatchesUntilAStrangerTakesOver(t *testing.T) {
	// Read from its file, the default population lacks the discount for real people.
	population := must.Have(touch.LoadPopulation(must.Have(os.ReadFile("../../../touch/population.bin"))(t)))(t)
	model := must.Have(tactus.LoadModel(tactus.DefaultModel))(t).WithTouchPopulation(population)
	s, ctx := serviceOf(t, tactus.Config{Dir: t.TempDir(), Model: model}), t.Context()
	first := must.Have(s.StartSession(ctx, "ann", true))(t)
	s.tap(first, 0, 0, 600)
	must.Succeed(t, s.EndSession(ctx, first.ID))
	keys, touches := tapped(0, 1, 500)
	must.Have(s.Enroll(ctx, "ann", keys, touches...))(t)
	learnt := s.export("ann").Devices
	if len(learnt) != 1 || learnt[0].Mode != "touch" || len(learnt[0].Touches) != 1100 || *learnt[0].Touches[1099][2] != *touches[499][2] {
		t.Fatalf("the profile has %d devices, the first %+v with %d touches", len(learnt), learnt[0].Device, len(learnt[0].Touches))
	}

	visit := must.Have(s.StartSession(ctx, "ann", true))(t)
	if got := s.tap(visit, 0, 2, 200); got.Verdict != client.Match || got.Device.Verdict != client.Insufficient {
		t.Errorf("the owner got %+v", got)
	}
	if got := s.tap(visit, 1, 0, 100); got.Verdict != client.Mismatch || got.Reasons[0] != "different_person" || got.Action != client.Challenge || got.Trusted {
		t.Errorf("the stranger got %+v", got)
	}
	must.Succeed(t, s.EndSession(ctx, visit.ID))
	if got := s.export("ann").Keystrokes; got != 1100 {
		t.Errorf("the profile learnt %d keystrokes from a session that was taken over", got-1100)
	}
	if got := s.tap(must.Have(s.StartSession(ctx, "ann", false))(t), 0, 2, 200); !slices.Contains(got.Reasons, "replay") {
		t.Errorf("a replay got %+v", got)
	}
}

func TestTouchesAreAModeOfTheirOwn(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	keys, touches := tapped(0, 0, 1200)
	must.Have(s.Enroll(ctx, "drawn", keys[:600], touches[:600]...))(t)
	must.Have(s.Enroll(ctx, "plain", keys[:600]))(t)
	for name, got := range map[string]client.Result{
		"claimed":  must.Have(s.Verify(ctx, "plain", keys[600:800], touches[600:800]...))(t),
		"withheld": must.Have(s.Verify(ctx, "drawn", keys[600:800]))(t),
		"null":     must.Have(s.Verify(ctx, "drawn", keys[800:1000], make([]client.Touch, 200)...))(t),
	} {
		if got.Verdict != client.Uncertain || !slices.Contains(got.Reasons, "new_input_mode") {
			t.Errorf("%s touches got %+v", name, got)
		}
	}
	if got := must.Have(s.Verify(ctx, "drawn", keys[1000:], touches[1000:]...))(t); got.Verdict != client.Match {
		t.Errorf("the owner got %+v", got)
	}
}

func TestBadTouches(t *testing.T) {
	s := newService(t, tactus.Policy{})
	token := must.Have(s.StartSession(t.Context(), "ann", false))(t).Token
	batch := func(touches string) string {
		return fmt.Sprintf(`{"token":%q,"seq":0,"keys":[[0,80]],"touches":%s}`, token, touches)
	}
	for touches, cause := range map[string]string{
		`[]`:                 "0 touches for 1 keystrokes",
		`[[0,0,1,1,0]]`:      "touches[0]",
		`[null]`:             "touches[0]",
		`[["a",0,1,1,0,0]]`:  "touches",
		`[[0,0,1e99,1,0,0]]`: "touches",
		`[[640,0,1,1,0,0]]`:  "key widths",
		`[[0,0,-1,1,0,0]]`:   "pressure",
		`{"x":0}`:            "touches",
	} {
		live, _ := s.want(422, "POST /v1/events", batch(touches))
		whole, _ := s.want(422, "POST /v1/accounts/ann/enroll", `{"keys":[[0,80]],"touches":`+touches+`}`, withKey...)
		if !strings.Contains(live, cause) || !strings.Contains(whole, cause) {
			t.Errorf("%s got %s and %s, want %q", touches, live, whole, cause)
		}
	}
	s.want(422, "POST /v1/identify", `{"keys":[[0,80]],"touches":[]}`, withKey...)
	s.want(204, "POST /v1/events", batch(`[[0.25,0,null,null,0,0]]`))
	s.want(204, "POST /v1/events", batch(`[[0.25,0,null,null,0,0]]`))
	s.want(409, "POST /v1/events", batch(`[[0.5,0,null,null,0,0]]`))
	s.want(409, "POST /v1/events", batch(`null`))

	s.want(200, "POST /v1/accounts/bob/enroll", `{"keys":[[0,80]],"touches":[[0.2437,0,null,null,0,0]]}`, withKey...)
	if x := *s.export("bob").Devices[0].Touches[0][0]; x != 0.25 {
		t.Errorf("an exact offset was stored as %v", x)
	}
}

func TestPressesWithKeys(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	token := must.Have(s.StartSession(ctx, "ann", false))(t).Token
	batch := func(key string, n int) (presses []string) {
		for i := range n {
			presses = append(presses, fmt.Sprintf(`{"key":%q,"x":0.1,"y":-0.2,"hold_ms":%d,"pressure":null,"size":9,"drift_x":0,"drift_y":0}`, key, i))
		}
		return presses
	}
	post := func(status int, token string, presses []string, headers ...string) {
		t.Helper()
		s.want(status, "POST /v1/presses", fmt.Sprintf(`{"token":%q,"presses":[%s]}`, token, strings.Join(presses, ",")), headers...)
	}
	post(404, token, batch("a", 200))
	s.server.CollectPresses = true
	post(403, token, batch("a", 200), "Origin", "https://other.example")
	post(401, "wrong", batch("a", 200))
	for _, bad := range [][]string{nil, batch("a", 199), batch("a", 1001), batch("", 200), batch("\n", 200), append(batch("a", 200), `{"key":"a"}`)} {
		post(422, token, bad)
	}
	if kept := s.export("ann").Presses; kept != nil {
		t.Errorf("kept %d refused batches", len(kept))
	}

	backwards := batch("b", 200)
	slices.Reverse(backwards)
	for _, presses := range [][]string{backwards, batch("a", 200), batch("b", 200)} {
		post(204, token, presses, "Origin", "https://shop.example")
	}
	got := s.export("ann")
	exported := func() (batches [][]admin.KeyedPress) {
		must.Succeed(t, json.Unmarshal(must.Get(json.Marshal(s.export("ann").Presses)), &batches))
		return batches
	}
	if kept := exported(); len(kept) != 2 || kept[0][0].Key != "a" || *kept[1][0].Hold != 0 || got.Keystrokes != 0 {
		t.Errorf("kept %d batches, or their order, or learnt from them", len(got.Presses))
	}
	for i := range 11 {
		post(204, token, batch(fmt.Sprint(i), 1000))
	}
	if n := len(slices.Concat(exported()...)); n > account.MaxKeptPresses || n < account.MaxKeptPresses-1000 {
		t.Errorf("kept %d presses", n)
	}

	keys, touches := tapped(0, 0, 300)
	must.Have(s.Enroll(ctx, "ann", keys, touches...))(t)
	must.Succeed(t, s.Erase(ctx, "ann"))
	post(401, token, batch("a", 200))
	s.want(404, "GET /v1/accounts/ann/export", "", withKey...)
	for _, uploads := range must.Have(admin.Of(s.server.Engine).Uploads(ctx))(t) {
		t.Errorf("the presses of %q outlived erasure", uploads.Account)
	}
	if described, _ := s.want(200, "GET /openapi.json", ""); !strings.Contains(described, `"/v1/presses"`) || !strings.Contains(described, `"touches"`) {
		t.Error("the description lacks touches or presses")
	}
}

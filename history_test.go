package tactus_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/session"
)

func (s *site) events(q tactus.HistoryQuery) []tactus.HistoryEvent {
	return must.Have(s.History(s.t.Context(), q))(s.t).Events
}

func (s *site) wantEvents(q tactus.HistoryQuery, want ...string) {
	s.t.Helper()
	var got []string
	for _, e := range s.events(q) {
		got = append(got, strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Verdict, " ", e.Label, e.Cause)))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%+v gave %q, want %q", q, got, want)
	}
}

func TestATakeoverOutlivesItsSession(t *testing.T) {
	s, ctx := enrolledSite(t, tactus.Policy{Observe: true}), t.Context()
	from := tactus.Context{"ip": "192.0.2.1", "note": "<b>\x1b[2J\x00é"}
	v := &visit{site: s, NewSession: must.Have(s.Start(ctx, tactus.Start{Account: "ann", Context: from}))(t)}
	v.sends(owner(60)).pass(time.Minute)
	allowed := must.Have(s.Check(ctx, v.ID, tactus.Check{Label: "browse"}))(t)
	v.sends(stranger(30)).pass(time.Minute)
	must.Have(s.Check(ctx, v.ID, tactus.Check{Level: tactus.High, Proof: new(""), Label: "transfer", Context: from}))(t)
	v.reject()
	v.confirm()
	v.end()
	s.visit(true).pass(3 * time.Hour)
	must.Have(s.Sweep(ctx))(t)
	s.restart()

	s.wantEvents(tactus.HistoryQuery{Session: v.ID}, "start insufficient", "verdict match", "check match browse", "verdict mismatch",
		"check mismatch transfer", "reject mismatch", "confirm learning", "verdict learning", "end learning site")
	s.wantEvents(tactus.HistoryQuery{Since: s.now}, "end insufficient expired")
	s.wantEvents(tactus.HistoryQuery{Account: "ann", Verdicts: []tactus.Verdict{tactus.Match}}, "verdict match", "check match browse")
	checks := s.events(tactus.HistoryQuery{Types: []tactus.EventType{tactus.EventCheck}, Latest: true})
	if e := checks[1]; math.Abs(e.Score-allowed.Score) > 0.005 || !e.LastEvidence.Equal(*allowed.LastEvidence) || e.Vouched || e.Flagged ||
		e.Level != tactus.Normal || e.Proof != "none" || e.Evidence["toy"].Count != 60 || e.Account != "ann" || e.Session != v.ID {
		t.Errorf("the answer %+v became %+v", allowed, e)
	}
	if e := checks[0]; e.Action != tactus.Allow || e.Recommended != tactus.Challenge || !e.Flagged || e.Proof != "bad" || !maps.Equal(e.Context, from) {
		t.Errorf("the thief's check became %+v", e)
	}

	export := must.Have(s.Export(ctx, "ann"))(t)
	var read tactus.Export
	text := must.Have(json.Marshal(export))(t)
	if must.Succeed(t, json.Unmarshal(text, &read)); len(read.History) != 2 || !maps.Equal(read.History[0].Events[0].Context, from) ||
		len(read.History[0].Looks) == 0 || strings.Contains(string(text), v.ID) {
		t.Errorf("exported %s", text)
	}
	must.Succeed(t, s.Erase(ctx, "ann"))
	s.wantEvents(tactus.HistoryQuery{})
}

func TestTheHistoryExpires(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	s.visit(false).end()
	for _, step := range []struct {
		wait time.Duration
		left int
	}{{89 * day, 2}, {2 * day, 0}} {
		s.pass(step.wait)
		if must.Have(s.Expire(t.Context()))(t); len(s.events(tactus.HistoryQuery{})) != step.left {
			t.Errorf("on %v there are %d events, want %d", s.now, len(s.events(tactus.HistoryQuery{})), step.left)
		}
	}
}

func TestTheHistoryRefusesBadInput(t *testing.T) {
	v, ctx := enrolledSite(t, tactus.Policy{}).visit(false), t.Context()
	many := tactus.Context{}
	for i := range tactus.MaxContext + 1 {
		many[fmt.Sprint(i)] = ""
	}
	for _, context := range []tactus.Context{many, {strings.Repeat("x", 65): ""}, {"ip": strings.Repeat("x", 513)}, {"ip": "\xff"}} {
		_, startErr := v.Start(ctx, tactus.Start{Account: "ann", Context: context})
		_, checkErr := v.Check(ctx, v.ID, tactus.Check{Context: context})
		wantErr(t, startErr, tactus.ErrInvalid)
		wantErr(t, checkErr, tactus.ErrInvalid)
	}
	_, err := v.Check(ctx, v.ID, tactus.Check{Label: strings.Repeat("x", 257)})
	wantErr(t, err, tactus.ErrInvalid)
	for _, q := range []tactus.HistoryQuery{{Cursor: "x"}, {Cursor: "-1"}, {Limit: 1001}, {Limit: -1}, {Types: []tactus.EventType{"x"}}, {Actions: []tactus.Action{""}}} {
		_, err := v.History(ctx, q)
		wantErr(t, err, tactus.ErrInvalid)
	}
	_, err = v.History(ctx, tactus.HistoryQuery{Session: v.Token})
	wantErr(t, err, tactus.ErrNoSession)
	v.wantEvents(tactus.HistoryQuery{}, "start insufficient")
}

func TestALongSessionKeepsAllItsWindows(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(false).sends(owner(500))
	v.sends(slices.Concat(stranger(100), owner(2400)))
	v.restart()
	v.sends(owner(3000))
	check := func() {
		t.Helper()
		windows := must.Have(v.SessionWindows(t.Context(), v.ID))(t)
		stride := windows[0].Evidence["toy"].Count
		for i, w := range windows {
			own, at := w.Evidence["toy"], (i+1)*stride
			if own.Count != at || at <= 500 && w.Verdict == tactus.Mismatch || at > 550 && w.Verdict != tactus.Mismatch ||
				at == 600 && own.Score >= 0 || at > 700 && own.Score <= 0 {
				t.Fatalf("window %d is %+v", i, w)
			}
		}
		if len(windows) != 6000/stride {
			t.Errorf("got %d windows, want %d", len(windows), 6000/stride)
		}
	}
	check()
	v.end()
	check()
}

func TestAChangeOfVerdictIsDatedAtItsKeystroke(t *testing.T) {
	v := newSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 900)).visit(false).types(typed(0, 1, 400))
	v.types(typed(1, 1, 4000)).types(typed(1, 2, 1600)).end()
	windows := must.Have(v.SessionWindows(t.Context(), v.ID))(t)
	first := windows[slices.IndexFunc(windows, func(w tactus.Window) bool { return w.Verdict == tactus.Mismatch })]
	changed := v.events(tactus.HistoryQuery{Verdicts: []tactus.Verdict{tactus.Mismatch}})[0]
	if len(windows) != 240 || first.Keystrokes >= 4400 || changed.Keystrokes != first.Keystrokes {
		t.Errorf("of %d windows, that at %d is the first mismatch, and the event says %d", len(windows), first.Keystrokes, changed.Keystrokes)
	}
}

func TestASessionsWindowsAreBounded(t *testing.T) {
	v := newSite(t, tactus.Policy{}).visit(false).sends(owner(100))
	stride := 100 / len(v.history())
	for range (session.MaxArchived + 400) * stride / 1000 {
		v.sends(owner(1000)).pass(time.Second)
	}
	latest := v.history()
	v.end()
	windows := must.Have(v.SessionWindows(t.Context(), v.ID))(t)
	if len(windows) != session.MaxArchived+200 || !windows[session.MaxArchived].Time.Equal(latest[0].Time) {
		t.Errorf("got %d windows", len(windows))
	}
}

func TestFraudTakesBackWhatWasLearnt(t *testing.T) {
	key := base64.RawURLEncoding.EncodeToString(must.Get(must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)).PublicKey.Bytes()))
	for _, ended := range []bool{true, false} {
		s, ctx := enrolledSite(t, tactus.Policy{}), t.Context()
		s.visit(true).sends(owner(40)).end()
		before := s.learnt()
		onNewDevice := s.visit(true).addFromNewPage(tactus.Batch{Browser: key, Input: repeat(60, event{Score: ownerScore, Device: 1}).input()})
		onOwnDevice := s.visit(true).sends(repeat(30, event{Score: ownerScore + 1}))
		matched := s.visit(false).sends(repeat(60, event{Score: ownerScore + 2}))
		for _, v := range []*visit{onNewDevice, onOwnDevice, matched} {
			if ended {
				v.end()
			}
		}
		later := owner(20)
		s.visit(true).sends(later).end()
		if got := s.profile(); len(got.Devices) != 2 || len(got.Browsers) != 1 || len(s.learnt()) <= len(before)+len(later)+60 {
			t.Fatalf("the thief added too little: %+v", got.Account)
		}

		s.restart()
		for _, v := range []*visit{matched, onNewDevice, onOwnDevice, onOwnDevice} {
			must.Succeed(t, s.MarkFraud(ctx, v.ID))
			wantErr(t, v.add(tactus.Batch{}), tactus.ErrNoSession)
		}
		s.wantLearnt(160)
		if got := s.learnt(); len(s.profile().Devices) != 1 || len(s.profile().Browsers) != 0 || !reflect.DeepEqual(got, slices.Concat(before, later)) {
			t.Errorf("with ended %v, the profile has %d events on %d devices", ended, len(got), len(s.profile().Devices))
		}
		if counts := must.Have(admin.Of(s).CountSessions(ctx, s.now))(t); counts["fraud"] != 3 || counts["needs_look"] != 3 {
			t.Errorf("counted %v", counts)
		}
	}
}

func TestADeviceShowsWhenItWasFirstAndLastUsed(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	enrolled := s.now
	for _, use := range []func(){func() { s.visit(false).sends(owner(40)) }, func() { s.verify(owner(40)) }} {
		s.pass(21 * day)
		s.visit(false).sends(stranger(30))
		if d := s.profile().Devices[0]; s.now.Sub(d.LastUsed) < 21*day {
			t.Errorf("a stranger used the device on %v", d.LastUsed)
		}
		use()
		if d := s.profile().Devices[0]; !d.LastUsed.Equal(s.now.Truncate(day)) || !d.Added.Equal(enrolled) || d.Keystrokes != 100 {
			t.Errorf("on %v the device is %+v", s.now, d.Device)
		}
	}
}

func TestARestoreMarksFraudAgain(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	ended, live := s.visit(true).sends(owner(60)), s.visit(true).sends(repeat(60, event{Score: ownerScore, Device: 1}))
	ended.end()
	backup := backUp(t, s.Engine)
	for _, v := range []*visit{ended, live} {
		must.Succeed(t, s.MarkFraud(t.Context(), v.ID))
	}
	if got := s.restore(backup); got.Fraud != 2 {
		t.Errorf("the restore says %+v", got)
	}
	s.wantLearnt(100)
	wantErr(t, live.add(tactus.Batch{}), tactus.ErrNoSession)
	if marks := s.events(tactus.HistoryQuery{Types: []tactus.EventType{tactus.EventFraud}}); len(marks) != 2 {
		t.Errorf("the history has the marks %+v", marks)
	}
}

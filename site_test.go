package tactus_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/timeline"
)

// A site is an engine, the account that a test is using, and a clock that it moves.
// Its methods take the toy channel's events, unless they are named for typing.
type site struct {
	*tactus.Engine
	t       *testing.T
	cfg     tactus.Config
	account string
	now     time.Time
	log     strings.Builder
}

func newSite(t *testing.T, policy tactus.Policy) *site {
	s := &site{t: t, account: "ann", now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	s.cfg = tactus.Config{
		Dir: t.TempDir(), EncryptionKey: pgtest.Key, Policy: policy,
		Now: func() time.Time { return s.now }, Log: slog.New(slog.NewTextHandler(&s.log, nil)),
	}
	s.restart()
	return s
}

// enrolledSite has a profile of 100 events.
func enrolledSite(t *testing.T, policy tactus.Policy) *site {
	return newSite(t, policy).enroll(owner(100))
}

// restart replaces the engine with one that knows only what is in the store.
func (s *site) restart()             { s.Engine = openIn(s.t, s.cfg) }
func (s *site) pass(d time.Duration) { s.now = s.now.Add(d) }

func (s *site) enroll(es events) *site {
	must.Have(s.EnrollAll(s.t.Context(), []tactus.Sample{{Account: s.account, Input: es.input()}}))(s.t)
	return s
}

func (s *site) enrollTyping(keys []timeline.Keystroke) *site {
	must.Have(s.Enroll(s.t.Context(), s.account, timeline.New(keys)))(s.t)
	return s
}

func (s *site) verify(es events) tactus.Result {
	return must.Have(s.VerifyScreened(s.t.Context(), tactus.Sample{Account: s.account, Input: es.input()}))(s.t)
}

// verifyTyping neither screens the typing nor remembers it.
func (s *site) verifyTyping(keys []timeline.Keystroke) tactus.Result {
	return must.Have(s.Verify(s.t.Context(), s.account, timeline.New(keys)))(s.t)
}

func (s *site) verifyTypingScreened(keys []timeline.Keystroke) tactus.Result {
	return must.Have(s.VerifyScreened(s.t.Context(), tactus.Sample{Account: s.account, Typing: timeline.New(keys)}))(s.t)
}

// profile is empty if the account has none.
func (s *site) profile() tactus.Export {
	account, err := s.Account(s.t.Context(), s.account)
	if !errors.Is(err, tactus.ErrNotFound) {
		must.Succeed(s.t, err)
	}
	return account.Export()
}

func eventsOn(d tactus.DeviceExport) events { return eventsOf(d.Events.(evidence.Input)) }

func (s *site) learnt() (all events) {
	for _, d := range s.profile().Devices {
		all = append(all, eventsOn(d)...)
	}
	return all
}

// wantLearnt counts events and keystrokes alike.
func (s *site) wantLearnt(want int) {
	s.t.Helper()
	got := 0
	for _, d := range s.profile().Devices {
		got += d.Keystrokes
	}
	if got != want {
		s.t.Errorf("the profile has learnt %d events, want %d", got, want)
	}
}

// A visit is one session of a site's account.
type visit struct {
	*site
	tactus.NewSession
	streams int
}

func (s *site) visit(trusted bool) *visit {
	return &visit{site: s, NewSession: must.Have(s.StartSession(s.t.Context(), s.account, trusted))(s.t)}
}

func (v *visit) add(batch tactus.Batch) error { return v.AddBatch(v.t.Context(), v.Token, batch) }

// addFromNewPage sends a batch in a stream of its own.
func (v *visit) addFromNewPage(batch tactus.Batch) *visit {
	v.t.Helper()
	v.streams++
	batch.Stream = fmt.Sprint(v.streams)
	must.Succeed(v.t, v.add(batch))
	return v
}

func (v *visit) sends(es events) *visit { return v.addFromNewPage(tactus.Batch{Input: es.input()}) }
func (v *visit) types(keys []timeline.Keystroke) *visit {
	return v.addFromNewPage(tactus.Batch{Keys: keys})
}

func (v *visit) check(fresh time.Duration) tactus.SessionState {
	return must.Have(v.CheckSession(v.t.Context(), v.ID, fresh))(v.t)
}

func (v *visit) state() tactus.SessionState { return v.check(0) }
func (v *visit) confirm()                   { must.Have(v.ConfirmSession(v.t.Context(), v.ID))(v.t) }
func (v *visit) reject()                    { must.Have(v.RejectSession(v.t.Context(), v.ID))(v.t) }
func (v *visit) end()                       { must.Succeed(v.t, v.EndSession(v.t.Context(), v.ID)) }

func (v *visit) history() []tactus.Window {
	_, windows, err := v.SessionHistory(v.t.Context(), v.ID)
	must.Succeed(v.t, err)
	return windows
}

func (v *visit) want(verdict tactus.Verdict, action tactus.Action, reasons ...tactus.Reason) *visit {
	v.t.Helper()
	got := v.state()
	missing := slices.ContainsFunc(reasons, func(r tactus.Reason) bool { return !gives(got.Result, r) })
	if got.Verdict != verdict || got.Action != action || missing {
		v.t.Errorf("got %s, %s, %v (score %.1f); want %s, %s, %v", got.Verdict, got.Action, got.Reasons, got.Score, verdict, action, reasons)
	}
	return v
}

func (v *visit) wantReplay() *visit {
	v.t.Helper()
	if got := v.state(); got.Action != tactus.Challenge || !gives(got.Result, tactus.Replay) {
		v.t.Errorf("a replay got %s with %v", got.Action, got.Reasons)
	}
	return v
}

func gives(r tactus.Result, reason tactus.Reason) bool { return slices.Contains(r.Reasons, reason) }

func ever(windows []tactus.Window, verdict tactus.Verdict) bool {
	return slices.ContainsFunc(windows, func(w tactus.Window) bool { return w.Verdict == verdict })
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

// typed returns some of a simulated typist's keystrokes.
func typed(typist, day, keystrokes int) []timeline.Keystroke {
	return crowd.Session(typist, day, keystrokes).Segments[0]
}

// realTypists returns the typing of everyone in klicke-test who has enough in one stretch.
func realTypists(t *testing.T, keystrokes int) (people [][]timeline.Keystroke) {
	for _, sample := range corpustest.Read(t, "klicke-test") {
		if keys := sample.Timeline.Segments[0]; len(keys) >= keystrokes {
			people = append(people, keys)
		}
	}
	return people
}

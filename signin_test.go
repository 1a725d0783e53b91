package tactus_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

// signInProof is that of a browser without a key, which need not sign it.
func (s *site) signInProof(entries ...timeline.Entry) string {
	body := map[string]any{"time": s.now.UnixMilli(), "nonce": rand.Text()}
	for field, value := range (tactus.Input{}).WithEntries(entries...) {
		body[field] = value
	}
	return base64.RawURLEncoding.EncodeToString(must.Get(json.Marshal(body)))
}

func (s *site) signIn(proof string) *visit {
	return &visit{site: s, NewSession: must.Have(s.SignIn(s.t.Context(), s.account, false, proof))(s.t)}
}

// signInNextDay has the owner type a text into the sign-in form.
func (s *site) signInNextDay(text string) *visit {
	s.pass(24 * time.Hour)
	return s.signIn(s.signInProof(crowd.EntriesOn(usbKeyboard, 0, s.now.YearDay(), "email", text, 1)...))
}

func TestAConfirmLearnsASignInThatMismatched(t *testing.T) {
	const sameLength = "kim.zuckerman99@qmail.com"
	s := newSite(t, tactus.Policy{})
	for range 5 {
		v := s.signInNextDay(address)
		v.confirm()
		v.end()
	}

	for _, beforeConfirm := range []func(*visit){
		func(v *visit) { v.pass(tactus.DefaultFresh) },
		(*visit).reject,
		func(v *visit) { v.addFromNewPage(tactus.Batch{Automated: true}) },
	} {
		v := s.signInNextDay(sameLength).want(tactus.Mismatch, tactus.Challenge)
		beforeConfirm(v)
		v.confirm()
		v.end()
		s.wantLearnt(5)
	}

	for i := range 10 {
		v := s.signInNextDay(sameLength)
		s.restart()
		v.confirm()
		v.end()
		s.wantLearnt(6 + i)
	}
	s.signInNextDay(sameLength).want(tactus.Match, tactus.Allow)
}

func TestASignInProofWorksOnceHoweverManyFollow(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	refused := func(proof string) bool { return gives(s.signIn(proof).state().Result, tactus.BadProof) }
	first := s.signInProof()
	if refused(first) {
		t.Fatal("a new proof was refused")
	}
	for i := range 40 {
		if s.pass(time.Second); refused(s.signInProof()) || !refused(first) {
			t.Fatalf("after %d sign-ins, a new proof was refused or the first worked again", i+1)
		}
	}
}

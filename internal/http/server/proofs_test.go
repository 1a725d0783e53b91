package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
)

var base64URL = base64.RawURLEncoding.EncodeToString

type object = map[string]any

// A site is a service whose clock tests move.
type site struct {
	*service
	now time.Time
}

func newSite(t *testing.T) *site {
	s := &site{now: time.Now()}
	s.service = serviceOf(t, tactus.Config{Dir: t.TempDir(), Now: func() time.Time { return s.now }})
	return s
}

func call[Answer any](s *site, status int, route string, body object) (answer Answer) {
	s.t.Helper()
	text, _ := s.want(status, route, string(must.Have(json.Marshal(body))(s.t)), withKey...)
	if text != "" {
		must.Succeed(s.t, json.Unmarshal([]byte(text), &answer))
	}
	return answer
}

func (s *site) start(account string, trusted bool, proof any) tactus.NewSession {
	return call[tactus.NewSession](s, 201, "POST /v1/sessions", object{"account": account, "trusted": trusted, "proof": proof})
}

func (s *site) check(session tactus.NewSession, level tactus.Level, proof any) tactus.SessionState {
	s.t.Helper()
	return call[tactus.SessionState](s, 200, "POST /v1/sessions/"+session.ID+"/checks", object{"level": level, "proof": proof})
}

// wantLevels checks each level with a new proof from a browser.
func (s *site) wantLevels(b *testBrowser, session tactus.NewSession, browser string, allowed ...tactus.Level) {
	s.t.Helper()
	for _, level := range []tactus.Level{tactus.Low, tactus.Normal, tactus.High} {
		if got := s.check(session, level, b.proof(session)); (got.Action == tactus.Allow) != slices.Contains(allowed, level) || got.Browser != browser {
			s.t.Errorf("at %s: got %s on a %s browser, with %s %v; want %v allowed on a %s one", level, got.Action, got.Browser, got.Verdict, got.Reasons, allowed, browser)
		}
	}
}

// A testBrowser does what the collector does.
type testBrowser struct {
	*site
	key    *ecdsa.PrivateKey // nil where storage is blocked
	stream string
	seq    int
}

func (s *site) browser() *testBrowser {
	return &testBrowser{site: s, key: must.Have(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(s.t), stream: rand.Text()}
}

func (b *testBrowser) public() string {
	if b.key == nil {
		return ""
	}
	return base64URL(must.Have(b.key.PublicKey.Bytes())(b.t))
}

func (b *testBrowser) sign(message string) string {
	if b.key == nil {
		return ""
	}
	hash := sha256.Sum256([]byte(message))
	r, s, err := ecdsa.Sign(rand.Reader, b.key, hash[:])
	must.Succeed(b.t, err)
	return base64URL(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
}

func (b *testBrowser) batch(session tactus.NewSession) object {
	b.seq++
	proof := rand.Text()
	return object{
		"token": session.Token, "stream": b.stream, "seq": b.seq - 1, "keys": []int{}, "browser": b.public(),
		"proof": proof, "signature": b.sign(fmt.Sprintf("tactus proof\n%s\n%s\n%d\n%s", session.Token, b.stream, b.seq-1, proof)),
	}
}

func (b *testBrowser) proof(session tactus.NewSession) any {
	batch := b.batch(session)
	call[any](b.site, 204, "POST /v1/events", batch)
	return batch["proof"]
}

func (b *testBrowser) types(session tactus.NewSession, typist, day, keystrokes int) {
	batch := b.batch(session)
	batch["keys"] = pairs(simulate.Population{Seed: 11}.Session(typist, day, keystrokes).Segments[0])
	call[any](b.site, 204, "POST /v1/events", batch)
}

func (b *testBrowser) signInProof() string {
	body := base64URL(must.Have(json.Marshal(object{"time": b.now.UnixMilli(), "nonce": rand.Text(), "browser": b.public()}))(b.t))
	return body + "." + b.sign("tactus sign-in\n"+body)
}

func (b *testBrowser) signIn(trusted bool) tactus.NewSession {
	return b.start("ann", trusted, b.signInProof())
}

var allLevels = []tactus.Level{tactus.Low, tactus.Normal, tactus.High}

func TestABrowserBecomesKnownOnlyThroughAVouch(t *testing.T) {
	s := newSite(t)
	laptop, phone, thief := s.browser(), s.browser(), s.browser()
	s.wantLevels(laptop, laptop.signIn(true), "known", tactus.Low, tactus.Normal)

	onPhone := s.start("ann", false, nil)
	s.wantLevels(phone, onPhone, "new")
	s.want(200, "POST /v1/sessions/"+onPhone.ID+"/confirm", "", withKey...)
	s.wantLevels(phone, onPhone, "known", allLevels...)
	s.now = s.now.Add(2 * time.Minute)
	s.wantLevels(phone, onPhone, "known", tactus.Low, tactus.Normal)
	s.now = s.now.Add(13 * time.Minute)
	s.wantLevels(phone, onPhone, "known", tactus.Low)

	again := laptop.signIn(false)
	s.wantLevels(laptop, again, "known", tactus.Low)
	if got := call[tactus.SessionState](s, 200, "POST /v1/sessions/"+again.ID+"/checks", object{"level": "low"}); got.Action != tactus.Challenge {
		t.Error("a known browser passed without a proof")
	}
	stolen := thief.signIn(false)
	if got := s.check(stolen, tactus.Low, thief.proof(stolen)); got.Action != tactus.Challenge || !slices.Contains(got.Reasons, tactus.NewBrowser) {
		t.Errorf("a thief with the password got %+v", got)
	}
	s.wantLevels(laptop, s.start("bob", false, laptop.signInProof()), "new")

	blocked := &testBrowser{site: s}
	s.wantLevels(blocked, blocked.signIn(true), "none", tactus.Low, tactus.Normal)
	s.wantLevels(blocked, blocked.signIn(false), "none")
}

func TestKnownBrowsersAreListedRemovedAndTakenBack(t *testing.T) {
	s := newSite(t)
	laptop, thief := s.browser(), s.browser()
	session := laptop.signIn(true)
	s.start("bob", true, laptop.signInProof())
	s.want(200, "POST /v1/sessions/"+thief.signIn(true).ID+"/reject", "", withKey...)
	s.wantLevels(thief, thief.signIn(false), "new")

	ann, bob := call[tactus.Export](s, 200, "GET /v1/accounts/ann/export", nil), call[tactus.Account](s, 200, "GET /v1/accounts/bob", nil)
	if len(ann.Browsers) != 1 || len(bob.Browsers) != 1 || ann.Browsers[0].Hash == bob.Browsers[0].Hash || len(bob.Devices) > 0 || bob.Ready {
		t.Fatalf("one browser on two accounts gave %+v and %+v", ann.Account, bob)
	}
	remove := fmt.Sprint("DELETE /v1/accounts/ann/browsers/", ann.Browsers[0].ID)
	s.want(204, remove, "", withKey...)
	s.want(404, remove, "", withKey...)
	s.want(204, "DELETE /v1/sessions/"+session.ID, "", withKey...)
	s.wantLevels(laptop, laptop.signIn(false), "new")
}

func TestAProofWorksOnceBrieflyAndForOneSession(t *testing.T) {
	s := newSite(t)
	b := s.browser()
	session, other := b.signIn(true), b.signIn(true)
	s.want(200, "POST /v1/sessions/"+session.ID+"/confirm", "", withKey...)
	stale := b.proof(session)
	s.now = s.now.Add(time.Minute)
	used := b.batch(session)
	call[any](s, 204, "POST /v1/events", used)
	if got := s.check(session, tactus.High, used["proof"]); got.Action != tactus.Allow {
		t.Fatalf("a good proof got %+v", got)
	}
	call[any](s, 204, "POST /v1/events", used) // A repeated batch makes no proof.
	used["seq"] = 1000
	call[any](s, 422, "POST /v1/events", used)
	unsigned := b.batch(session)
	delete(unsigned, "signature")
	call[any](s, 422, "POST /v1/events", unsigned)

	for name, proof := range (object{"null": nil, "empty": "", "used": used["proof"], "stale": stale, "unsigned": unsigned["proof"], "another's": b.proof(other), "a sign-in's": b.signInProof()}) {
		for _, level := range allLevels {
			if got := s.check(session, level, proof); got.Action != tactus.Challenge || !slices.Contains(got.Reasons, tactus.BadProof) {
				t.Errorf("%s proof at %s: got %s with %v", name, level, got.Action, got.Reasons)
			}
		}
	}
}

func TestABadSignInProofGivesNoEvidence(t *testing.T) {
	s := newSite(t)
	b := s.browser()
	stale := b.signInProof()
	s.now = s.now.Add(10 * time.Minute)
	used := b.signInProof()
	s.start("ann", true, used)
	unsigned, _, _ := strings.Cut(b.signInProof(), ".")
	for name, proof := range map[string]string{"stale": stale, "used": used, "unsigned": unsigned, "garbled": "?", "long": strings.Repeat("e", 20_000)} {
		if got := call[tactus.SessionState](s, 200, "GET /v1/sessions/"+s.start("ann", false, proof).ID, nil); got.Browser != "none" {
			t.Errorf("a %s proof gave %+v", name, got)
		}
	}
}

func TestACopyOfTheCookieGainsNothingFromTheOwner(t *testing.T) {
	const typists = 12
	matched := 0
	for typist := range typists {
		s := newSite(t)
		owner, thief := s.browser(), s.browser()
		must.Have(s.server.Engine.Enroll(t.Context(), "ann", simulate.Population{Seed: 11}.Session(typist, 0, 900)))(t)
		session := owner.signIn(false)
		owner.types(session, typist, 1, 300)
		before := s.check(session, tactus.Normal, owner.proof(session))
		if before.Action == tactus.Allow {
			matched++
		}
		s.wantLevels(thief, session, "new")

		// Nor does the thief's input count against the owner, or the owner's confirm for the thief.
		batch := thief.batch(session)
		batch["automated"] = true
		call[any](s, 204, "POST /v1/events", batch)
		if after := s.check(session, tactus.Normal, owner.proof(session)); after.Action != before.Action || after.Score != before.Score {
			t.Errorf("the owner had %+v, and then %+v", before, after)
		}
		whole := func() tactus.Action {
			return call[tactus.SessionState](s, 200, "GET /v1/sessions/"+session.ID, nil).Action
		}
		if whole() != tactus.Challenge {
			t.Error("the session as a whole is allowed, though one of its browsers is flagged")
		}
		if s.want(200, "POST /v1/sessions/"+session.ID+"/confirm", "", withKey...); whole() != tactus.Allow {
			t.Error("a confirm did not allow the session")
		}
		s.wantLevels(thief, session, "new")
		s.wantLevels(owner, session, "known", allLevels...)
	}
	if matched < typists/2 {
		t.Errorf("only %d of %d owners matched", matched, typists)
	}
}

func TestAConfirmWithAProofIsForThatBrowser(t *testing.T) {
	s := newSite(t)
	first, second := s.browser(), s.browser()
	session := first.signIn(false)
	for _, bad := range []any{nil, "", "made up"} {
		if got := call[tactus.SessionState](s, 200, "POST /v1/sessions/"+session.ID+"/confirm", object{"proof": bad}); !slices.Contains(got.Reasons, tactus.BadProof) {
			t.Errorf("a confirm with the proof %v got %+v", bad, got)
		}
	}
	s.wantLevels(first, session, "new")
	call[any](s, 200, "POST /v1/sessions/"+session.ID+"/confirm", object{"proof": second.proof(session)})
	s.wantLevels(second, session, "known", allLevels...)
	s.wantLevels(first, session, "new")

	s.want(200, "POST /v1/sessions/"+session.ID+"/reject", "", withKey...)
	known := s.browser()
	known.signIn(true)
	s.wantLevels(known, session, "known")
}

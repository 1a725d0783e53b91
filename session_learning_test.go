package tactus_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

func TestSessionOfANewAccountIsChallengedOnce(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	v := s.visit(false).want(tactus.Learning, tactus.Challenge, tactus.ThinProfile)
	v.sends(owner(100)).want(tactus.Learning, tactus.Challenge)
	s.wantLearnt(0)
	v.confirm()
	v.want(tactus.Insufficient, tactus.Allow)
	s.wantLearnt(100)
	v.sends(owner(20)).want(tactus.Match, tactus.Allow)
	s.visit(false).sends(owner(20)).want(tactus.Match, tactus.Allow)
}

func TestSessionThatIsTrustedCountsAtOnce(t *testing.T) {
	s, all := newSite(t, tactus.Policy{}), owner(300)
	v, later := s.visit(true).want(tactus.Learning, tactus.Allow), s.visit(false)
	for seq, sent := 0, 0; sent < len(all); seq++ {
		n := min(3+seq*8, len(all)-sent)
		must.Succeed(v.t, v.add(tactus.Batch{Seq: seq, Input: all[sent : sent+n].input()}))
		if sent += n; sent < toySpec.MinProfile {
			later.want(tactus.Learning, tactus.Challenge)
		} else {
			later.want(tactus.Insufficient, tactus.Challenge)
		}
		s.wantLearnt(sent)
	}
	if devices := s.profile().Devices; len(devices) != 1 || devices[0].ID != 1 {
		t.Errorf("got devices %+v", devices)
	}
	v.end()
	s.wantLearnt(300)
}

func TestSearchesAndListsKeepUpWithTrustedSessions(t *testing.T) {
	s, probe := newSite(t, tactus.Policy{}), timeline.New(typed(0, 9, 300))
	other := openIn(t, s.cfg) // as the command line is, beside a server
	s.visit(true).types(typed(0, 1, 120))
	if page := must.Have(admin.Of(other).Accounts.Search.Find(t.Context(), "", "", 10))(t); page.Total != 1 {
		t.Errorf("found %+v, want the new account", page)
	}
	v := s.visit(true)
	for day, keystrokes := range []int{120, 60} {
		v.types(typed(0, 2+day, keystrokes))
		found := must.Have(other.Identify(t.Context(), probe, 1))(t)
		s.profile()
		if flushed := must.Have(other.Identify(t.Context(), probe, 1))(t); len(found.Candidates) != 1 || !slices.Equal(found.Candidates, flushed.Candidates) {
			t.Errorf("identified %+v, and %+v once the account was read", found, flushed)
		}
	}
	v.types(typed(0, 4, 40))
	var listed []int
	for account, err := range other.Accounts(t.Context()) {
		must.Succeed(s.t, err)
		listed = append(listed, account.Keystrokes)
	}
	if !slices.Equal(listed, []int{340}) {
		t.Errorf("listed accounts of %v keystrokes, want one of 340", listed)
	}
}

// Were a session judged against its own typing, looking at the account would raise its scores.
func TestSessionIsNotJudgedAgainstItself(t *testing.T) {
	start := func() *visit { return newSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 900)).visit(true) }
	quiet, watched := start(), start()
	for _, batch := range batchesOf("", typed(0, 1, 800), 50) {
		must.Succeed(quiet.t, errors.Join(quiet.add(batch), watched.add(batch)))
		watched.profile()
	}
	if !slices.EqualFunc(quiet.history(), watched.history(), func(a, b tactus.Window) bool { return a.Score == b.Score }) {
		t.Errorf("got windows\n%v\nwant\n%v", watched.history(), quiet.history())
	}
}

// wantOnlyTheOwner checks that the profile has at least some of the owner's events, and no others.
func (s *site) wantOnlyTheOwner(least int) {
	s.t.Helper()
	learnt := s.learnt()
	if len(learnt) < least || slices.ContainsFunc(learnt, func(e event) bool { return e != event{ID: e.ID, Score: ownerScore} }) {
		s.t.Errorf("want %d or more of the owner's events, got %d: %v", least, len(learnt), learnt)
	}
}

func TestSessionTakenOverLearnsNothingOfTheNewcomer(t *testing.T) {
	for _, newcomer := range []event{{Score: strangerScore}, {Score: -4}, {Score: ownerScore, Device: 1}, {Score: ownerScore, Mode: 1}} {
		for _, s := range []*site{enrolledSite(t, tactus.Policy{}), newSite(t, tactus.Policy{})} {
			before := len(s.learnt())
			v := s.visit(true).sends(owner(140))
			for range 25 {
				v.sends(repeat(8, newcomer)).profile()
			}
			if v.state().Trusted {
				t.Errorf("the session still trusts %+v", newcomer)
			}
			v.end()
			s.wantOnlyTheOwner(before + 80)
		}
	}
}

func TestSessionConfirmAfterAMismatchLearnsOnlyWhatComesNext(t *testing.T) {
	s, injured := enrolledSite(t, tactus.Policy{}), stranger // for all that a model can tell
	v := s.visit(false).sends(injured(80)).want(tactus.Mismatch, tactus.Challenge)
	v.confirm()
	s.wantLearnt(100)
	v.sends(injured(24)).want(tactus.Learning, tactus.Allow, tactus.Relearning)
	s.wantLearnt(124)
	v.sends(injured(16)).sends(owner(20)).want(tactus.Match, tactus.Allow)
	s.wantLearnt(160)

	// Relearning does not wait for whoever comes along.
	v = enrolledSite(t, tactus.Policy{}).visit(false).sends(injured(80))
	v.confirm()
	v.pass(fresh)
	v.sends(stranger(80)).want(tactus.Mismatch, tactus.Challenge)
	v.wantLearnt(100)
}

func TestSessionConfirmAddsANewDeviceOrMode(t *testing.T) {
	for reason, like := range map[tactus.Reason]event{tactus.NewDevice: {Score: ownerScore, Device: 1}, tactus.NewInputMode: {Score: ownerScore, Mode: 1}} {
		s := enrolledSite(t, tactus.Policy{})
		s.visit(false).sends(repeat(120, like)).want(tactus.Uncertain, tactus.Challenge, reason).confirm()
		if devices := s.profile().Devices; len(devices) != 2 || devices[1].Keystrokes != 120 {
			t.Errorf("got devices %+v", devices)
		}
		s.visit(false).sends(repeat(20, like)).want(tactus.Match, tactus.Allow)
		must.Succeed(t, s.RemoveDevice(t.Context(), "ann", 2))
		s.wantLearnt(100)
	}
}

func TestSessionDoesNotBringBackARemovedDevice(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	v := s.visit(true).sends(owner(100))
	wantErr(t, s.RemoveDevice(t.Context(), "ann", 2), tactus.ErrNotFound)
	if !v.state().Trusted {
		t.Error("removing no device ended trust")
	}
	must.Succeed(s.t, s.RemoveDevice(t.Context(), "ann", 1))
	v.sends(owner(60)).end()
	s.wantLearnt(0)
}

func TestSessionRejectRestoresAFullProfile(t *testing.T) {
	s := newSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 1200))
	before := s.profile().Devices
	v := s.visit(true).types(typed(0, 1, 24)) // too few to judge, so no change of person is seen
	s.wantLearnt(1224)
	v.reject()
	v.types(typed(0, 2, 24)).want(tactus.Uncertain, tactus.Challenge, tactus.Rejected).end()
	if !reflect.DeepEqual(s.profile().Devices, before) {
		t.Error("the stored typing changed")
	}
}

func TestRejectingAStrangerKeepsWhatANewOwnerGave(t *testing.T) {
	for _, pause := range []time.Duration{0, time.Hour} {
		for _, beforePause := range []int{0, 14} { // which are too few to mismatch
			v := newSite(t, tactus.Policy{}).visit(false)
			v.confirm()
			v.sends(owner(185)).sends(stranger(beforePause)).pass(pause)
			v.sends(stranger(40)).reject()
			v.end()
			v.wantOnlyTheOwner(185 - toySpec.Long)
		}
	}
}

func TestSessionWhoseTrustExpiresKeepsWhatItLearnt(t *testing.T) {
	v := enrolledSite(t, tactus.Policy{}).visit(true).sends(owner(93))
	v.pass(fresh)
	v.sends(repeat(30, event{Score: 1})).end()
	v.wantLearnt(193)
}

func TestSessionMatchesNeverOutweighVouchedInput(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	s.visit(false).sends(repeat(60, event{Score: 4})).want(tactus.Match, tactus.Allow).end()
	s.wantLearnt(100) // That match was not a strong one.
	for range 8 {
		s.visit(false).sends(owner(60)).end()
	}
	if s.wantLearnt(100 + 8*60); len(s.learnt()) != 150 {
		t.Errorf("stored %d events, want 100 and half as many again", len(s.learnt()))
	}
}

// resists plays a stranger's ten untrusted sessions and their takeover of a
// trusted one. It reports whether the profile learnt none of their typing.
func resists(s *site, owner, stranger []timeline.Keystroke) bool {
	before := s.profile().Keystrokes
	for sitting := range slices.Chunk(stranger[:1500], 150) {
		s.visit(false).types(sitting).end()
	}
	unmoved := s.profile().Keystrokes == before
	s.visit(true).types(owner).types(stranger[1500:2200]).end()
	return unmoved && s.profile().Keystrokes <= before+len(owner)
}

func TestSessionsOfRealStrangersCaptureNothing(t *testing.T) {
	const pairs = 40
	people := realTypists(t, 2500)
	var learnt, captured, matchedBefore, matchedAfter int
	for pair := range pairs {
		owner, stranger := people[2*pair], people[2*pair+1]
		s := newSite(t, tactus.Policy{}).enrollTyping(owner[:900])
		count := func(n *int, happened bool) {
			if happened {
				*n++
			}
		}
		count(&matchedBefore, s.verifyTyping(owner[2200:2500]).Verdict == tactus.Match)
		count(&learnt, !resists(s, owner[900:1300], stranger))
		count(&captured, s.verifyTyping(stranger[2200:2500]).Verdict == tactus.Match)
		count(&matchedAfter, s.verifyTyping(owner[2200:2500]).Verdict == tactus.Match)
	}
	t.Logf("of %d strangers, %d were learnt from and %d came to match; %d owners matched before and %d after", pairs, learnt, captured, matchedBefore, matchedAfter)
	if captured > 1 || matchedAfter < matchedBefore-1 {
		t.Fail()
	}
}

func TestSessionReplaysNeverMatchAndAreNotLearnt(t *testing.T) {
	for typist := range 4 {
		enrolled, recording := typed(typist, 0, 900), typed(typist, 1, 400)
		s := newSite(t, tactus.Policy{}).enrollTyping(enrolled)
		shifted := timeline.New(recording[37:]).Map(func(k timeline.Keystroke) timeline.Keystroke {
			return timeline.Keystroke{Press: k.Press + 12345, Release: k.Release + 12345}
		}).Segments[0]
		refused := func(keys []timeline.Keystroke) {
			t.Helper()
			before := s.profile().Keystrokes
			v := s.visit(true).types(keys)
			if v.wantReplay(); ever(v.history(), tactus.Match) {
				t.Error("a replay matched for a while")
			}
			v.confirm()
			v.end()
			s.wantLearnt(before)
		}
		first := s.visit(false).types(recording)
		refused(shifted)
		first.types(recording).wantReplay().end()
		s.restart()
		refused(shifted)
		refused(enrolled[300:600])

		sample := typed(typist, 2, 300)
		if once, twice := s.verifyTypingScreened(sample), s.verifyTypingScreened(sample); gives(once, tactus.Replay) || !gives(twice, tactus.Replay) {
			t.Errorf("got %+v, and then %+v", once, twice)
		}
		if _, err := s.EnrollScreened(t.Context(), tactus.Sample{Account: "ann", Typing: timeline.New(sample)}); !errors.As(err, new(*tactus.ForgeryError)) {
			t.Errorf("enrolling a replay gave %v", err)
		}
	}
}

func TestSessionKnowsEnrolledTypingThatTheProfileHadNoRoomFor(t *testing.T) {
	recording := typed(0, 0, 3000)
	s := newSite(t, tactus.Policy{}).enrollTyping(recording)
	for part := range slices.Chunk(recording, 100) {
		s.visit(false).types(part[7:]).wantReplay()
	}
}

func TestSessionAutomationIsNotLearnt(t *testing.T) {
	s, robot := newSite(t, tactus.Policy{}), make([]timeline.Keystroke, 600)
	for i := range robot {
		robot[i] = timeline.Keystroke{Press: float64(120 * i), Release: float64(120*i + 60)}
	}
	s.visit(true).types(robot).want(tactus.Uncertain, tactus.Challenge, tactus.Automation).end()
	v := s.visit(true)
	must.Succeed(v.t, v.add(tactus.Batch{Keys: typed(0, 1, 600), Automated: true}))
	v.want(tactus.Uncertain, tactus.Challenge, tactus.Automation).confirm()
	s.wantLearnt(0)
}

func TestSessionAutomationNoticedLateTakesBackASelfEnrolment(t *testing.T) {
	// Widely random gaps with no holds take over 200 keystrokes to know.
	rng, robot := rand.New(rand.NewPCG(1, 2)), make([]timeline.Keystroke, 400)
	for i := 1; i < len(robot); i++ {
		at := robot[i-1].Press + math.Round(60+140*rng.ExpFloat64())
		robot[i] = timeline.Keystroke{Press: at, Release: at}
	}
	s := newSite(t, tactus.Policy{})
	v := s.visit(true).types(robot[:225])
	s.wantLearnt(225)
	must.Succeed(v.t, v.add(tactus.Batch{Stream: "driven", Keys: robot[225:], Automated: true}))
	v.end()
	s.wantLearnt(0)
}

// A thin profile judges its owner worst, just when losing trust costs the most.
func TestRealOwnersKeepTrustInTheirFirstSession(t *testing.T) {
	t.Parallel()
	s, people := newSite(t, tactus.Policy{}), realTypists(t, 1900)
	people = slices.DeleteFunc(people, func(keys []timeline.Keystroke) bool { return model.TooCoarse(timeline.New(keys[:900])) })
	lostTrust, alarmed := 0, 0
	for i, keys := range people {
		s.account = nameOf(i)
		first := s.visit(true).types(keys[:600])
		if !first.state().Trusted {
			lostTrust++
		}
		s.account = nameOf(-i - 1)
		if s.enrollTyping(keys[:900]).visit(false).types(keys[900:1900]).state().Verdict == tactus.Mismatch {
			alarmed++
		}
	}
	t.Logf("of %d owners, %d lose trust in their first session, and %d mismatch on a mature profile", len(people), lostTrust, alarmed)
	if lostTrust >= alarmed {
		t.Fail()
	}
}

package tactus_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

func TestSessionOfANewAccountIsChallengedOnce(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	v := s.visit(false).want(tactus.Learning, tactus.Challenge, tactus.ThinProfile)
	v.types(annTypes(1, 500)).want(tactus.Learning, tactus.Challenge)
	s.wantLearnt(0, 0)
	v.confirm()
	v.want(tactus.Insufficient, tactus.Allow)
	s.wantLearnt(500, 500)
	v.types(annTypes(2, 300)).want(tactus.Match, tactus.Allow)
	s.visit(false).types(annTypes(3, 300)).want(tactus.Match, tactus.Allow)
}

func TestSessionThatIsTrustedCountsAtOnce(t *testing.T) {
	s, keys := newSite(t, tactus.Policy{}), annTypes(1, 1500)
	v, later := s.visit(true).want(tactus.Learning, tactus.Allow), s.visit(false)
	for seq, sent := 0, 0; sent < len(keys); seq++ {
		n := min(3+seq*40, len(keys)-sent)
		must.Succeed(v.t, v.add(tactus.Batch{Seq: seq, Keys: keys[sent : sent+n]}))
		if sent += n; sent < tactus.MinProfile {
			later.want(tactus.Learning, tactus.Challenge)
		} else {
			later.want(tactus.Insufficient, tactus.Challenge)
		}
		s.wantLearnt(sent, sent)
	}
	if account := must.Have(s.Account(t.Context(), "ann"))(t); len(account.Devices) != 1 || account.Devices[0].ID != 1 {
		t.Errorf("got devices %+v", account.Devices)
	}
	v.end()
	s.wantLearnt(1500, 1500)
}

func TestSearchesAndListsKeepUpWithTrustedSessions(t *testing.T) {
	s, probe := newSite(t, tactus.Policy{}), timeline.New(annTypes(9, 300))
	other := openIn(t, s.cfg) // as the command line is, beside a server
	s.visit(true).types(annTypes(1, 120))
	if page := must.Have(admin.Of(other).Accounts.Search.Find(t.Context(), "", "", 10))(t); page.Total != 1 {
		t.Errorf("found %+v, want the new account", page)
	}
	v := s.visit(true)
	for day, keystrokes := range []int{120, 60} {
		v.types(annTypes(2+day, keystrokes))
		found := must.Have(other.Identify(t.Context(), probe, 1))(t)
		s.learnt()
		if settled := must.Have(other.Identify(t.Context(), probe, 1))(t); len(found.Candidates) != 1 || !slices.Equal(found.Candidates, settled.Candidates) {
			t.Errorf("identified %+v, and %+v once the account was read", found, settled)
		}
	}
	v.types(annTypes(4, 40))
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
	quiet, watched := annsSite(t, tactus.Policy{}).visit(true), annsSite(t, tactus.Policy{}).visit(true)
	for _, batch := range batchesOf("", annTypes(1, 800), 50) {
		must.Succeed(quiet.t, errors.Join(quiet.add(batch), watched.add(batch)))
		watched.learnt()
	}
	if !slices.EqualFunc(quiet.history(), watched.history(), func(a, b tactus.Window) bool { return a.Score == b.Score }) {
		t.Errorf("got looks\n%v\nwant\n%v", watched.history(), quiet.history())
	}
}

func TestSessionTakenOverTeachesNothingOfTheStranger(t *testing.T) {
	for name, s := range map[string]*site{"enrolled": annsSite(t, tactus.Policy{}), "new": newSite(t, tactus.Policy{})} {
		before := s.learnt()
		v := s.visit(true).types(annTypes(1, 700))
		for part := range slices.Chunk(bobTypes(1, 1000), 40) {
			v.types(part).learnt()
		}
		if v.want(tactus.Mismatch, tactus.Challenge); v.state().Trusted {
			t.Errorf("%s: the session is still trusted", name)
		}
		v.end()
		s.wantLearnt(before+400, before+700)
		if ann, bob := s.verify(annTypes(2, 300)), s.verify(bobTypes(2, 300)); ann != tactus.Match || bob != tactus.Mismatch {
			t.Errorf("%s: the owner gets %s and the stranger %s", name, ann, bob)
		}
	}
}

func TestSessionThatMovesToAPhoneLosesTrust(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	s.visit(true).types(annTypes(1, 300)).types(timeline.New(bobTypes(1, 900)).WithoutHolds().Segments[0]).end()
	s.wantLearnt(900, 1200)
}

func TestSessionConfirmTeachesOnlyWhatComesNext(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	injured := bobTypes // for all that the model can tell
	v := s.visit(false).types(injured(1, 400)).want(tactus.Mismatch, tactus.Challenge)
	v.confirm()
	s.wantLearnt(900, 900)
	v.types(injured(2, 120)).want(tactus.Learning, tactus.Allow, tactus.Relearning)
	s.wantLearnt(1020, 1020)
	v.types(injured(3, 700)).want(tactus.Match, tactus.Allow)
	s.wantLearnt(1720, 1720)

	// The leave to read as different does not wait for whoever comes along.
	v = annsSite(t, tactus.Policy{}).visit(false).types(injured(1, 400))
	v.confirm()
	v.pass(20 * time.Minute)
	v.types(bobTypes(5, 400)).want(tactus.Mismatch, tactus.Challenge)
	v.wantLearnt(900, 900)
}

func TestSessionConfirmAddsANewDevice(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	onPhone := func(day int) []timeline.Keystroke { return timeline.New(annTypes(day, 600)).WithoutHolds().Segments[0] }
	s.visit(false).types(onPhone(1)).want(tactus.Uncertain, tactus.Challenge, tactus.NewInputMode).confirm()
	if account := must.Have(s.Account(t.Context(), "ann"))(t); len(account.Devices) != 2 || account.Devices[1].Keystrokes != 600 {
		t.Errorf("got devices %+v", account.Devices)
	}
	must.Succeed(s.t, s.RemoveDevice(t.Context(), "ann", 2))
	s.wantLearnt(900, 900)
}

func TestSessionDoesNotBringBackARemovedDevice(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	v := s.visit(true).types(annTypes(1, 500))
	wantErr(t, s.RemoveDevice(t.Context(), "ann", 2), tactus.ErrNotFound)
	if !v.state().Trusted {
		t.Error("removing no device ended trust")
	}
	must.Succeed(s.t, s.RemoveDevice(t.Context(), "ann", 1))
	v.types(annTypes(2, 300)).end()
	s.wantLearnt(0, 0)
}

func TestSessionRejectRestoresTheProfile(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	stored := func() [][][2]float64 { return must.Have(s.Account(t.Context(), "ann"))(t).Export().Devices[0].Runs }
	before := stored()
	v := s.visit(true).types(annTypes(1, 1500))
	s.wantLearnt(2400, 2400)
	must.Have(s.RejectSession(t.Context(), v.ID))(t)
	v.types(annTypes(2, 300)).want(tactus.Uncertain, tactus.Challenge, tactus.Rejected).end()
	if s.wantLearnt(900, 900); !slices.EqualFunc(stored(), before, slices.Equal) {
		t.Error("the stored typing changed")
	}
}

func TestSessionMatchesNeverOutweighVouchedTyping(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	for day := range 8 {
		s.visit(false).types(annTypes(1+day, 300)).end()
	}
	device := must.Have(s.Account(t.Context(), "ann"))(t).Devices[0]
	if device.Keystrokes <= 1350 || device.Stored != 1350 {
		t.Errorf("learnt %d keystrokes and stored %d, want 900 and half as many again", device.Keystrokes, device.Stored)
	}
}

// resists plays a stranger's ten untrusted sessions and their takeover of a
// trusted one. It reports whether the profile learnt none of their typing.
func resists(s *site, owner, stranger []timeline.Keystroke) bool {
	before := s.learnt()
	for sitting := range slices.Chunk(stranger[:1500], 150) {
		s.visit(false).types(sitting).end()
	}
	unmoved := s.learnt() == before
	s.visit(true).types(owner).types(stranger[1500:2200]).end()
	return unmoved && s.learnt() <= before+len(owner)
}

func TestSessionsOfAStrangerCaptureNothing(t *testing.T) {
	s := annsSite(t, tactus.Policy{})
	if !resists(s, annTypes(1, 400), bobTypes(1, 2200)) {
		t.Error("the profile learnt from the stranger")
	}
	s.visit(false).types(bobTypes(2, 300)).want(tactus.Mismatch, tactus.Challenge)
	s.visit(false).types(annTypes(2, 300)).want(tactus.Match, tactus.Allow)
}

func TestSessionsOfRealStrangersCaptureNothing(t *testing.T) {
	const pairs = 40
	var people [][]timeline.Keystroke
	for _, sample := range corpustest.Read(t, "klicke-test") {
		if segments := sample.Timeline.Segments; len(segments) == 1 && len(segments[0]) >= 2500 {
			people = append(people, segments[0])
		}
	}
	var learnt, captured, matchedBefore, matchedAfter int
	for pair := range pairs {
		owner, stranger := people[2*pair], people[2*pair+1]
		s := newSite(t, tactus.Policy{}).enroll(owner[:900])
		count := func(n *int, happened bool) {
			if happened {
				*n++
			}
		}
		count(&matchedBefore, s.verify(owner[2200:2500]) == tactus.Match)
		count(&learnt, !resists(s, owner[900:1300], stranger))
		count(&captured, s.verify(stranger[2200:2500]) == tactus.Match)
		count(&matchedAfter, s.verify(owner[2200:2500]) == tactus.Match)
	}
	t.Logf("of %d strangers, %d were learnt from and %d came to match; %d owners matched before and %d after", pairs, learnt, captured, matchedBefore, matchedAfter)
	if captured > 1 || matchedAfter < matchedBefore-1 {
		t.Fail()
	}
}

func TestSessionReplaysNeverMatchOrTeach(t *testing.T) {
	s, recording := annsSite(t, tactus.Policy{}), annTypes(1, 400)
	shifted := timeline.New(recording[37:]).Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: k.Press + 12345, Release: k.Release + 12345}
	}).Segments[0]
	refused := func(keys []timeline.Keystroke) {
		t.Helper()
		before := s.learnt()
		v := s.visit(true).types(keys).want(tactus.Uncertain, tactus.Challenge, tactus.Replay)
		if slices.ContainsFunc(v.history(), func(look tactus.Window) bool { return look.Verdict == tactus.Match }) {
			t.Error("a replay matched for a while")
		}
		v.confirm()
		v.end()
		s.wantLearnt(before, before)
	}
	first := s.visit(false).types(recording).want(tactus.Match, tactus.Allow)
	refused(shifted)
	first.types(recording).want(tactus.Uncertain, tactus.Challenge, tactus.Replay).end()
	s.Engine = openIn(t, s.cfg)
	refused(shifted)
	refused(annTypes(0, 900)[300:600])

	sample := timeline.New(annTypes(2, 300))
	for _, want := range []tactus.Verdict{tactus.Match, tactus.Uncertain} {
		if got := must.Have(s.VerifyScreened(t.Context(), tactus.Sample{Account: "ann", Typing: sample}))(t); got.Verdict != want || got.Person.Verdict != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	if _, err := s.EnrollScreened(t.Context(), tactus.Sample{Account: "ann", Typing: sample}); !errors.As(err, new(*tactus.ForgeryError)) {
		t.Errorf("enrolling a replay gave %v", err)
	}
}

func TestSessionKnowsEnrolledTypingThatTheProfileHadNoRoomFor(t *testing.T) {
	recording := annTypes(0, 3000)
	s := newSite(t, tactus.Policy{}).enroll(recording)
	for part := range slices.Chunk(recording, 100) {
		s.visit(false).types(part[7:]).want(tactus.Uncertain, tactus.Challenge, tactus.Replay)
	}
}

func TestSessionAutomationNeverTeaches(t *testing.T) {
	s, robot := newSite(t, tactus.Policy{}), make([]timeline.Keystroke, 600)
	for i := range robot {
		robot[i] = timeline.Keystroke{Press: float64(120 * i), Release: float64(120*i + 60)}
	}
	s.visit(true).types(robot).want(tactus.Uncertain, tactus.Challenge, tactus.Automation).end()
	v := s.visit(true)
	must.Succeed(v.t, v.add(tactus.Batch{Keys: annTypes(1, 600), Automated: true}))
	v.want(tactus.Uncertain, tactus.Challenge, tactus.Automation).confirm()
	s.wantLearnt(0, 0)
}

func TestSessionAutomationNoticedLateTakesBackWhatWasTakenOnFaith(t *testing.T) {
	// Widely random gaps with no holds take over 200 keystrokes to know.
	rng, robot := rand.New(rand.NewPCG(1, 2)), make([]timeline.Keystroke, 400)
	for i := 1; i < len(robot); i++ {
		at := robot[i-1].Press + math.Round(60+140*rng.ExpFloat64())
		robot[i] = timeline.Keystroke{Press: at, Release: at}
	}
	s := newSite(t, tactus.Policy{})
	v := s.visit(true).types(robot[:225])
	s.wantLearnt(200, 225)
	must.Succeed(v.t, v.add(tactus.Batch{Stream: "driven", Keys: robot[225:], Automated: true}))
	v.end()
	s.wantLearnt(0, 0)
}

package tactus_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// The seven rules of sessions, each over random sequences of calls. A rule sees
// only what a site can see. To search further, pass -rapid.seed=0 -rapid.checks=2000.

func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		must.Get(0, flag.Set(name, value))
	}
}

const fresh = tactus.DefaultFresh

// forgedScore gives away any result that rests on a forged event.
const forgedScore = 1_000_000

// A trial is one random sequence of calls on a new account.
type trial struct {
	*site
	*rapid.T
	visitors []event
	enrolled events
	live     []*trialVisit
	arrivals map[uint64]arrival // of the events that sessions were sent, by ID
}

type arrival struct {
	*trialVisit
	time time.Time
}

type trialVisit struct {
	*visit
	like             event // what the visitor's events are like for now
	sent             events
	windows          []tactus.Window
	vouches, matches []time.Time // the first are its trusted start and its confirms

	matchedSinceVouch bool
}

// A step is a call that a trial has just made.
type step struct {
	call    string
	visit   *trialVisit     // if the call has one
	results []tactus.Result // of a batch's windows, or of a sample
}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// A bias makes some calls and some visitors commoner, so that trials often get to where a rule matters.
type bias struct {
	calls    []string
	visitors []event
}

var anyTrial = bias{
	[]string{"batch", "batch", "wait", "batch", "batch", "batch", "start", "confirm", "sample", "check", "reject", "end", "enrol", "restart"},
	[]event{
		{Score: ownerScore}, {Score: strangerScore}, {Score: ownerScore}, {Score: -2}, {Score: 3}, {Score: 1},
		{Score: ownerScore, Device: 1}, {Score: ownerScore, Device: 2}, {Score: ownerScore, Mode: 1},
	},
}

// checkRule runs trials, and shows each step of one to the function that rule returns for it.
func checkRule(t *testing.T, b bias, rule func(*trial) func(step)) {
	t.Parallel()
	var sites []*site
	others := map[*site]*tactus.Engine{}
	for _, allow := range [][]tactus.Verdict{nil, {tactus.Learning}, {tactus.Insufficient}, {tactus.Learning, tactus.Insufficient}} {
		s := newSite(t, tactus.Policy{Allow: allow, Idle: 1000 * day, Lifetime: 1000 * day})
		sites, others[s] = append(sites, s), openIn(t, s.cfg)
	}
	calls, visitors := slices.Concat(b.calls, anyTrial.calls), slices.Concat(b.visitors, anyTrial.visitors)
	rapid.Check(t, func(t *rapid.T) {
		tr := &trial{site: sites[oneOf(t, "policy", 0, 1, 2, 3)], T: t, visitors: visitors, arrivals: map[uint64]arrival{}}
		tr.account = nameOf(int(lastEventID.Add(1)))
		if tr.enrolled = owner(oneOf(t, "enrolled", 80, 80, 40, 0)); len(tr.enrolled) > 0 {
			tr.enroll(tr.enrolled)
		}
		observe := rule(tr)
		for range 40 {
			call := oneOf(t, "call", calls...)
			if call == "restart" { // The other engine has to read the account from the store.
				tr.Engine, others[tr.site] = others[tr.site], tr.Engine
			}
			observe(tr.do(call))
		}
	})
}

func (tr *trial) do(call string) step {
	if len(tr.live) == 0 || call == "start" || call == "attempt" {
		trusted := call != "attempt" && oneOf(tr.T, "trusted", true, false)
		v := &trialVisit{visit: tr.visit(trusted), like: tr.drawEvent()}
		if tr.live = append(tr.live, v); trusted {
			v.vouches = append(v.vouches, tr.now)
		}
		if call == "attempt" { // a new session and its first batch
			return step{"batch", v, tr.send(v)}
		}
		return step{call: "start", visit: v}
	}
	s := step{call: call}
	switch call {
	case "wait":
		tr.pass(oneOf(tr.T, "time", time.Minute, 8*time.Minute, fresh-time.Second, fresh, 2*time.Hour))
		return s
	case "enrol":
		tr.enroll(owner(oneOf(tr.T, "events", 10, 40)))
		return s
	case "sample":
		if len(tr.profile().Devices) > 0 {
			s.results = append(s.results, tr.verify(tr.drawEvents(tr.drawEvent())))
		}
		return s
	}

	at := len(tr.live) - 1 - rapid.IntRange(0, len(tr.live)-1).Draw(tr.T, "sessions back")
	v := tr.live[at]
	switch s.visit = v; call {
	case "batch":
		s.results = tr.send(v)
	case "check":
		v.check(oneOf(tr.T, "fresh", 0, time.Minute, time.Hour))
	case "confirm":
		v.confirm()
		v.vouches, v.matchedSinceVouch = append(v.vouches, tr.now), false
	case "reject":
		v.reject()
	case "end":
		v.end()
		tr.live = slices.Delete(tr.live, at, at+1)
	}
	return s
}

func (tr *trial) drawEvent() event { return oneOf(tr.T, "visitor", tr.visitors...) }

// drawEvents now and then slips a machine's event or a replayed one in among the rest.
func (tr *trial) drawEvents(like event) events {
	es := repeat(oneOf(tr.T, "events", 20, 5, 1, 3, 12, 45, 70), like)
	if rapid.Uint64().Draw(tr.T, "forgery")%16 == 15 {
		e := &es[rapid.IntRange(0, len(es)-1).Draw(tr.T, "position")]
		if e.Score, e.Forged = forgedScore, len(tr.enrolled) == 0 || rapid.Bool().Draw(tr.T, "machine"); !e.Forged {
			e.ID = oneOf(tr.T, "original", tr.enrolled...).ID
		}
	}
	return es
}

// send sends a batch, and returns the results of the windows that it completes.
func (tr *trial) send(v *trialVisit) (results []tactus.Result) {
	if oneOf(tr.T, "new visitor", false, false, true) {
		v.like = tr.drawEvent()
	}
	es := tr.drawEvents(v.like)
	v.addFromNewPage(tactus.Batch{Input: es.input(), TimerStep: oneOf(tr.T, "timer", 0, 0.1, 1, 0, 0, 17, 0, 0, 25)})
	for _, e := range es {
		if e.Score != forgedScore {
			v.sent, tr.arrivals[e.ID] = append(v.sent, e), arrival{v, tr.now}
		}
	}
	for _, w := range v.history()[len(v.windows):] {
		if v.windows, results = append(v.windows, w), append(results, w.Result); w.Verdict == tactus.Match {
			v.matches, v.matchedSinceVouch = append(v.matches, tr.now), true
		}
	}
	if len(v.windows) > 180 {
		tr.Skip("the history is about to drop its oldest windows")
	}
	return results
}

func (a arrival) near(times []time.Time) bool {
	return slices.ContainsFunc(times, func(t time.Time) bool { return a.time.Sub(t).Abs() <= fresh })
}

func TestInputIsLearntOnlyNearEvidenceOfTheOwner(t *testing.T) {
	checkRule(t, bias{calls: []string{"batch", "wait", "confirm"}}, func(tr *trial) func(step) {
		before := tr.profile()
		return func(step) {
			after := tr.profile()
			for _, d := range after.Devices {
				joins := before.Ready && !slices.ContainsFunc(before.Devices, func(old tactus.DeviceExport) bool { return old.ID == d.ID })
				for _, e := range eventsOn(d) {
					switch a, live := tr.arrivals[e.ID]; {
					case !live || a.near(a.vouches):
					case joins:
						tr.Fatalf("a device joined with %+v of %v, in a session vouched for at %v", e, a.time, a.vouches)
					case !a.near(a.matches):
						tr.Fatalf("learnt %+v of %v, in a session vouched for at %v that matched at %v", e, a.time, a.vouches, a.matches)
					}
				}
			}
			before = after
		}
	})
}

func TestNeitherWaitingNorAShorterFreshAllows(t *testing.T) {
	checkRule(t, bias{calls: []string{"wait", "attempt"}}, func(tr *trial) func(step) {
		challenged := map[*trialVisit]map[time.Duration]bool{}
		return func(s step) {
			for _, v := range tr.live {
				now, longerIsChallenged := map[time.Duration]bool{}, false
				for _, fresh := range []time.Duration{time.Hour, 0, time.Minute} {
					got := v.check(fresh)
					if now[fresh] = got.Action != tactus.Allow; !now[fresh] && (longerIsChallenged || s.call == "wait" && challenged[v][fresh]) {
						tr.Fatalf("with fresh %v, a challenge became %+v", fresh, got)
					}
					longerIsChallenged = now[fresh]
				}
				challenged[v] = now
			}
		}
	})
}

func TestAMismatchStandsUntilAConfirm(t *testing.T) {
	checkRule(t, bias{}, func(tr *trial) func(step) {
		stands := map[*trialVisit]bool{}
		return func(s step) {
			for _, r := range s.results {
				if s.visit != nil && r.Verdict == tactus.Mismatch {
					stands[s.visit] = true
				} else if stands[s.visit] {
					tr.Fatalf("a mismatch was followed by %+v", r)
				}
			}
			if s.call == "confirm" {
				delete(stands, s.visit)
			}
			for _, v := range tr.live {
				if got := v.state(); stands[v] != (got.Verdict == tactus.Mismatch) || stands[v] && (got.Action == tactus.Allow || got.Trusted) {
					tr.Fatalf("got %+v, and whether a mismatch should stand is %v", got, stands[v])
				}
			}
		}
	})
}

func TestAllJudgedInputIsScreened(t *testing.T) {
	checkRule(t, bias{}, func(tr *trial) func(step) {
		return func(s step) {
			for _, r := range s.results {
				if max(r.Score, r.Person.Score) > ownerScore {
					tr.Fatalf("a forged event was judged: %+v", r)
				}
			}
		}
	})
}

func TestOneLuckyWindowIsNotEnough(t *testing.T) {
	checkRule(t, bias{[]string{"batch", "batch", "batch", "attempt"}, []event{{Score: -3}, {Score: 12}, {Score: -3}}}, func(tr *trial) func(step) {
		return func(s step) {
			v := s.visit
			if s.call != "batch" || len(v.vouches) > 0 {
				return
			}
			sum, previous := 0.0, 1.0 // The first that is judged may match, as a sign-in's only window must.
			for _, w := range v.windows {
				if gives(w.Result, tactus.TooManyAttempts) {
					return // Its score is withheld.
				}
				if sum += w.Score; w.Verdict == tactus.Match && (previous <= 0 || sum <= 0) {
					tr.Fatalf("%+v follows a score of %.1f, and the session's add up to %.1f", w, previous, sum)
				}
				if len(w.Evidence) > 0 {
					previous = w.Score
				}
			}
			if got := v.state(); got.Action == tactus.Allow && len(v.matches) == 0 && !slices.Contains(tr.Policy().Allow, got.Verdict) {
				tr.Fatalf("no window has matched, but got %+v", got)
			}
		}
	})
}

func TestFiveFailuresInARowStopAllMatches(t *testing.T) {
	manyFailures := bias{slices.Repeat([]string{"attempt", "sample"}, 8), slices.Repeat([]event{{Score: -2}, {Score: strangerScore}}, 3)}
	checkRule(t, manyFailures, func(tr *trial) func(step) {
		var failed []*trialVisit // with nil for each sample
		return func(s step) {
			v := s.visit
			if s.call == "confirm" || s.call == "enrol" || s.call == "start" && len(v.vouches) > 0 {
				failed = nil
			}
			for _, r := range s.results {
				others := slices.DeleteFunc(slices.Clone(failed), func(other *trialVisit) bool { return v != nil && other == v })
				judged := len(r.Evidence) > 0 && !gives(r, tactus.TooShortToMatch)
				switch {
				case r.Verdict == tactus.Match && len(others) >= 5:
					tr.Fatalf("after %d failures, got %+v", len(others), r)
				case r.Verdict == tactus.Match:
					failed = nil
				case judged && (v == nil || len(v.vouches)+len(v.matches) == 0):
					failed = slices.Concat(others, []*trialVisit{v})
				}
			}
		}
	})
}

func TestARejectTakesBackWhatFollowedTheChangeOfPerson(t *testing.T) {
	takeovers := bias{[]string{"batch", "batch", "start", "batch", "reject"}, []event{{Score: ownerScore}, {Score: strangerScore}}}
	checkRule(t, takeovers, func(tr *trial) func(step) {
		before := tr.learnt()
		return func(s step) {
			after := tr.learnt()
			if s.call == "reject" {
				tr.checkReject(s.visit, before, after)
			}
			before = after
		}
	})
}

func (tr *trial) checkReject(v *trialVisit, before, after events) {
	// A visitor who never varies gives no change to see, if there was a profile to judge them by.
	unchanged := len(tr.enrolled) > 0 && !slices.ContainsFunc(v.sent, func(e event) bool { return e != event{ID: e.ID, Score: v.sent[0].Score} })
	unchanged = unchanged && !ever(v.windows, tactus.Mismatch)

	// A stranger's last events, unless the visitor was never known by anything else.
	var strangers events
	for _, e := range slices.Backward(v.sent) {
		if e.Score != strangerScore || !v.matchedSinceVouch {
			break
		}
		strangers = append(strangers, e)
	}
	for _, e := range after {
		if tr.arrivals[e.ID].trialVisit == v && (unchanged || slices.Contains(strangers, e)) {
			tr.Fatalf("the profile keeps %+v", e)
		}
	}

	// Others' input stays. So does the session's own, once a mismatch has set it apart from a stranger's.
	ownerLeft := v.matchedSinceVouch && v.state().Verdict == tactus.Mismatch
	for _, e := range before {
		if e.Score != forgedScore && (tr.arrivals[e.ID].trialVisit != v || ownerLeft) && !slices.Contains(after, e) {
			tr.Fatalf("the profile has lost %+v", e)
		}
	}
}

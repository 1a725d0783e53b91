package server

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

const enrolled, judged = 900, 1000

func TestTakeoverFiguresHoldOverHTTP(t *testing.T) {
	samples := make([]table.Sample, 4)
	for i := range samples {
		samples[i] = table.Sample{Subject: fmt.Sprint(i), Timeline: simulate.Population{Seed: 5}.Session(i, 0, enrolled+judged)}
	}
	compareTakeover(t, samples)
}

func TestRealTakeoverFiguresHoldOverHTTP(t *testing.T) {
	samples := slices.DeleteFunc(corpustest.Read(t, "klicke-test"), func(s table.Sample) bool {
		return len(s.Timeline.Segments) > 1 || s.Timeline.Len() < enrolled+judged
	})
	compareTakeover(t, samples[:30])
}

// compareTakeover plays everyone's typing against everyone's profile.
func compareTakeover(t *testing.T, samples []table.Sample) {
	cohort := must.Have(eval.NewCohort(samples, eval.Split{Enroll: enrolled, Probe: judged, From: eval.Next}))(t)
	want := must.Have(cohort.Takeover(t.Context(), must.Have(model.Load(model.DefaultName))(t), func(int, int) {}))(t)

	s, n := newService(t, tactus.Policy{}), len(samples)
	owners, caught := 0, map[int]float64{}
	for i, owner := range samples {
		must.Have(s.Enroll(t.Context(), owner.Subject, pairs(owner.Timeline.Segments[0][:enrolled])))(t)
		if s.firstAlarm(owner.Subject, owner.Timeline.Segments[0][enrolled:][:judged], 20) > 0 {
			owners++
		}
		for j, stranger := range slices.Concat(samples[:i], samples[i+1:]) {
			at := s.firstAlarm(owner.Subject, stranger.Timeline.Segments[0][enrolled:][:slices.Max(eval.Deadlines)], 37+11*j)
			for _, deadline := range eval.Deadlines {
				if at > 0 && at <= deadline {
					caught[deadline]++
				}
			}
		}
	}
	for _, deadline := range eval.Deadlines {
		caught[deadline] /= float64(n * (n - 1))
	}
	alarmed := float64(owners) / float64(n)
	t.Logf("%d subjects: owners alarmed %v, strangers caught %v", n, alarmed, caught)
	if alarmed != want.OwnersAlarmed || !maps.Equal(caught, want.CaughtBy) {
		t.Errorf("want %v and %v", want.OwnersAlarmed, want.CaughtBy)
	}
}

// firstAlarm returns the number of keystrokes at a new session's first mismatch, or zero.
func (s *service) firstAlarm(account string, keys []timeline.Keystroke, batchSize int) int {
	session := must.Have(s.StartSession(s.t.Context(), account, false))(s.t)
	for seq, part := range slices.Collect(slices.Chunk(keys, batchSize)) {
		must.Succeed(s.t, s.AddBatch(s.t.Context(), client.Batch{Token: session.Token, Seq: seq, Keys: pairs(part)}))
	}
	_, windows, err := s.server.Engine.SessionHistory(s.t.Context(), session.ID)
	must.Succeed(s.t, err)
	if i := slices.IndexFunc(windows, func(window tactus.Window) bool { return window.Verdict == tactus.Mismatch }); i >= 0 {
		return windows[i].Keystrokes
	}
	return 0
}

// The command verifies with the engine alone, the service also screens, and eval has no store.
func TestShortSamplesHaveOneRuleEverywhere(t *testing.T) {
	const subjects = 30
	s, samples := newService(t, tactus.Policy{}), make([]table.Sample, subjects)
	for _, keystrokes := range []int{30, tactus.MinMatch} {
		matches := 0
		for i := range samples {
			name, typing := fmt.Sprint(keystrokes, "-", i), simulate.Population{Seed: 5}.Session(i, 0, enrolled+keystrokes)
			samples[i] = table.Sample{Subject: name, Timeline: typing}
			keys := typing.Segments[0]
			must.Have(s.Enroll(t.Context(), name, pairs(keys[:enrolled])))(t)
			local := must.Have(s.server.Engine.Verify(t.Context(), name, timeline.New(keys[enrolled:])))(t)
			remote := must.Have(s.Verify(t.Context(), name, pairs(keys[enrolled:])))(t)
			if fmt.Sprint(local.Verdict, local.Reasons) != fmt.Sprint(remote.Verdict, remote.Reasons) {
				t.Errorf("the command gives %+v, and HTTP %+v", local, remote)
			}
			if local.Verdict != tactus.Mismatch && slices.Contains(local.Reasons, tactus.TooShortToMatch) != (keystrokes < tactus.MinMatch) {
				t.Errorf("%d keystrokes get the reasons %v", keystrokes, local.Reasons)
			}
			if local.Verdict == tactus.Match {
				matches++
			}
		}
		cohort := must.Have(eval.NewCohort(samples, eval.Split{Enroll: enrolled, Probe: keystrokes, From: eval.Next}))(t)
		evaluated := must.Have(cohort.Verdicts(t.Context(), must.Have(model.Load(model.DefaultName))(t), func(int, int) {}))(t)
		if evaluated.Owners.Match != float64(matches)/subjects || (matches == 0) != (keystrokes < tactus.MinMatch) {
			t.Errorf("of %d keystrokes, %d samples match, and a share of %v in eval", keystrokes, matches, evaluated.Owners.Match)
		}
	}
}

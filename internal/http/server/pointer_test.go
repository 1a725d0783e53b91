package server

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// agreesWithTheEngine enrols twelve people's first sessions both over HTTP and in an engine
// of its own, lets the server fit by itself, and verifies their second sessions both ways.
func agreesWithTheEngine(t *testing.T, session func(subject, number int) []timeline.PointerEvent) {
	const subjects = 12
	s, direct, ctx := newService(t, tactus.Policy{}), newService(t, tactus.Policy{}).server.Engine, t.Context()
	sample := func(account, subject, number int) (own tactus.Sample, sent client.Sample) {
		own = tactus.Sample{Account: fmt.Sprint(account), Input: tactus.Input{}.WithPointer(session(subject, number))}
		must.Succeed(t, json.Unmarshal(own.Input["pointer"], &sent.Pointer))
		return own, sent
	}
	for i := range subjects {
		own, sent := sample(i, i, 0)
		must.Have(s.EnrollSample(ctx, own.Account, sent))(t)
		must.Have(direct.EnrollAll(ctx, []tactus.Sample{own}))(t)
	}
	must.Have(direct.Fit(ctx))(t)
	for _, job := range s.server.periodicJobs() {
		must.Succeed(t, job.do(ctx))
	}
	if !strings.Contains(s.log.String(), "channel=pointer accounts=12") {
		t.Errorf("the log has no fit:\n%s", s.log.String())
	}

	verdicts := map[tactus.Verdict]int{}
	for i := range 2 * subjects {
		own, sent := sample(i/2, (i/2+i%2)%subjects, 1)
		want, got := must.Have(direct.VerifySample(ctx, own))(t), must.Have(s.VerifySample(ctx, own.Account, sent))(t)
		if verdicts[want.Verdict]++; string(got.Verdict) != string(want.Verdict) || got.Score != want.Score {
			t.Errorf("HTTP gives %+v, and the engine %+v", got, want)
		}
	}
	if verdicts[tactus.Match] < subjects/2 || verdicts[tactus.Mismatch] < subjects/2 {
		t.Errorf("the verdicts are %v", verdicts)
	}
}

func TestPointersOverHTTP(t *testing.T) {
	agreesWithTheEngine(t, func(subject, number int) []timeline.PointerEvent {
		return simulate.Population{Seed: 1}.Pointer(subject, number, 3000)
	})
}

func TestRealPointersOverHTTP(t *testing.T) {
	subjects := table.BySubject(corpustest.Read(t, "sapimouse"))
	agreesWithTheEngine(t, func(subject, number int) []timeline.PointerEvent { return subjects[subject][number].Pointer })
}

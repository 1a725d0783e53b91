package tactus_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// pieces cuts events into as many of a length as they fill.
func pieces(events []timeline.PointerEvent, length int) [][]timeline.PointerEvent {
	return slices.Collect(slices.Chunk(events[:len(events)/length*length], length))
}

// Sessions too short to judge count too, with a score of zero.
func TestRealPointerOnBalabit(t *testing.T) {
	var enrolments []tactus.Sample
	for _, s := range corpustest.Read(t, "balabit-train") {
		enrolments = append(enrolments, pointing(s.Subject, s.Pointer))
	}
	var all, heldOut attempts
	for _, s := range corpustest.Read(t, "balabit-test") {
		all = append(all, attempt{Sample: pointing(s.Subject, s.Pointer), genuine: s.Labels["impostor"] == "0"})
	}
	all = all.verified(t, fittedTo(t, enrolments))
	for pair := range slices.Chunk(all, 2) {
		heldOut = append(heldOut, pair[1:]...)
	}
	t.Logf("every second session: %v", heldOut.rates())
	if t.Logf("all sessions: %v", all.rates()); all.rates().auc < 0.95 {
		t.Error("want an AUC of at least 0.95")
	}
}

// No data set has keys and a mouse from the same people, so each of SapiMouse's subjects
// is given the typing of one of KLiCKe's.
func TestRealPointerOnSapiMouse(t *testing.T) {
	var enrolments, probes, visits []tactus.Sample
	typists := realTypists(t, 1200)
	for i, sessions := range table.BySubject(corpustest.Read(t, "sapimouse")) {
		name, keys := sessions[0].Subject, typists[i]
		enrolments = append(enrolments, pointing(name, sessions[0].Pointer))
		enrolments[i].Typing = timeline.New(keys[:900])
		for _, events := range pieces(sessions[1].Pointer, 600) {
			probes = append(probes, pointing(name, events))
		}
		for n, events := range pieces(sessions[1].Pointer, 1200) {
			visit := pointing(name, events)
			visit.Typing = timeline.New(keys[len(keys)-30*(n+1):][:30])
			visits = append(visits, visit)
		}
	}
	engine := fittedTo(t, enrolments)

	// Two subjects of the second half are unlike themselves throughout their second session.
	all, heldOut := crossed(probes, 31).verified(t, engine).rates(), crossed(secondHalf(probes), 12).verified(t, engine).rates()
	t.Logf("600 events, everyone: %v", all)
	if t.Logf("600 events, held out: %v", heldOut); all.eer > 0.045 || heldOut.eer > 0.06 {
		t.Error("want an EER of at most 4.5% for everyone, and 6% for the second half")
	}
	for _, c := range []struct {
		name string
		attempts
	}{
		{"verified", crossed(secondHalf(visits), 15).verified(t, engine)},
		{"live", crossed(secondHalf(visits), 6).live(t, engine)},
	} {
		r := c.rates()
		if t.Logf("a visit, %s: %v", c.name, r); r.ownersMatch < 0.8 || r.strangersMatch > 0.01 || r.strangersMismatch < 0.8 {
			t.Error("want 80% of owners to match, 1% of strangers at most, and 80% of strangers to mismatch")
		}
	}
}

// The people of webbots are too alike to be fitted to, so they join a site of SapiMouse's.
func TestRealPointerOnWebBots(t *testing.T) {
	var people, bots []tactus.Sample
	for _, sessions := range table.BySubject(corpustest.Read(t, "sapimouse"))[:30] {
		people = append(people, pointing(sessions[0].Subject, sessions[0].Pointer))
	}
	engine := fittedTo(t, people)
	for _, s := range corpustest.Read(t, "webbots") {
		sample := pointing(s.Subject, s.Pointer)
		_, err := engine.EnrollScreened(t.Context(), sample)
		forged, refused := errors.AsType[*tactus.ForgeryError](err)
		if s.Labels["actor"] == "human" {
			must.Succeed(t, err)
			people = append(people, sample)
		} else if bots = append(bots, pointing("", s.Pointer[:min(len(s.Pointer), 1500)])); !refused || !slices.Contains(forged.Reasons, tactus.Automation) {
			t.Errorf("the bot %s got %v", s.Subject, err)
		}
	}
	var unscreened attempts
	for _, bot := range bots {
		for _, person := range people {
			bot.Account = person.Account
			unscreened = append(unscreened, attempt{Sample: bot})
		}
	}
	for _, a := range unscreened.verified(t, engine) {
		if a.result.Verdict == tactus.Match {
			t.Errorf("a bot matches %s", a.Account)
		}
	}
}

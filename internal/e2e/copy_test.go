package e2e

import (
	"fmt"
	"testing"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
)

// caughtInCopy makes one browser known to each owner's account, and copies its whole
// profile directory. It returns how many strangers lose the level low by typing in the copy.
func caughtInCopy(t *testing.T, owners, strangers []timeline.Timeline) (caught int) {
	p, original := newPage(t), browsertest.NewBrowser(t)
	visit := func(tab *browsertest.Tab, account int, trusted bool) (check func() client.Session) {
		session := must.Have(p.StartSession(t.Context(), fmt.Sprint(account), trusted))(t)
		tab.Go(p.address + "?collect=keys+browser&token=" + session.Token)
		tab.Focus("textarea")
		return func() client.Session {
			var proof string
			browsertest.Wait(t, "a proof", func() bool {
				proof = browsertest.Eval[string](tab, `Tactus.proof().then((proof) => proof ?? "")`)
				return proof != ""
			})
			return must.Have(p.Check(t.Context(), session.ID, client.Check{Level: client.Low, Proof: proof}))(t)
		}
	}
	tab := original.Open("about:blank")
	for i, owner := range owners {
		must.Have(p.engine.Enroll(t.Context(), fmt.Sprint(i), owner))(t)
		visit(tab, i, true)()
	}

	tab = original.Copy().Open("about:blank")
	for i, stranger := range strangers {
		check := visit(tab, i, false)
		if got := check(); got.Browser != "known" || got.Action != client.Allow {
			t.Fatalf("the copy does not pass for the original: %+v", got)
		}
		tab.Play(stranger)
		got := check()
		if t.Logf("stranger %d: %s (%.1f), %s", i, got.Verdict, got.Score, got.Action); got.Action == client.Challenge {
			caught++
		}
	}
	return caught
}

func TestAStrangerInACopyOfTheBrowserIsCaught(t *testing.T) {
	t.Parallel()
	if caughtInCopy(t, []timeline.Timeline{people.Session(0, 0, enrolled)}, []timeline.Timeline{people.Session(1, 0, takenOver)}) == 0 {
		t.Error("the stranger was allowed")
	}
}

// The owners are the writers of the first five essays, and each one's thief is the next.
func TestRealStrangersInACopyOfTheBrowserAreCaught(t *testing.T) {
	t.Parallel()
	const pairs, most = 5, 3
	var owners, strangers []timeline.Timeline
	samples := essays(t)
	for i := range pairs {
		owners, strangers = append(owners, samples[i].Timeline.Head(enrolled)), append(strangers, samples[i+1].Timeline.Tail(takenOver))
	}
	if caught := caughtInCopy(t, owners, strangers); caught < most {
		t.Errorf("%d of %d strangers were caught, want %d", caught, pairs, most)
	}
}

package web_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// batchWith returns the stored batch that has a proof.
func (s *site) batchWith(proof string) batch {
	s.tb.Helper()
	stored := s.batches()
	i := slices.IndexFunc(stored, func(b batch) bool { return b.Proof == proof })
	if i < 0 || len(proof) < 22 {
		s.tb.Fatalf("the proof %q is short, or was given before it arrived", proof)
	}
	return stored[i]
}

func (s *site) proofBatch(tab *browsertest.Tab) batch { return s.batchWith(awaitProof(s.tb, tab)) }

type signInProof struct {
	Time           int64
	Nonce, Browser string
	Entries        []entry
	TimerStep      float64 `json:"timer_step"`
}

func signInOf(t *testing.T, proof string) (content signInProof) {
	t.Helper()
	body, _, _ := strings.Cut(proof, ".")
	decoder := json.NewDecoder(bytes.NewReader(must.Have(base64.RawURLEncoding.DecodeString(body))(t)))
	decoder.DisallowUnknownFields()
	must.Succeed(t, decoder.Decode(&content))
	if _, ok := browser.ParseSignIn(proof, time.Now()); !ok || content.TimerStep <= 0 {
		t.Errorf("the service would ignore %+v", content)
	}
	return content
}

func TestBeforeSignInEntriesLeaveOnlyInAProof(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(all+`data-token="" data-start`, signIn+field))
	browsertest.Wait(t, "the browser's key", func() bool { return signInOf(t, prove(tab)).Browser != "" })
	played := typeInto(tab, "#email", address)
	typeInto(tab, "#password", "correct horse")
	typeInto(tab, "#text", "free typing")
	tab.Point(circling(3)...)
	tab.Run(`import("` + s.tactus.URL + `/tactus.mjs")`)
	proofs := browsertest.Eval[[]string](tab, "Tactus.start(); Promise.all([Tactus.proof(), Tactus.proof()])")
	first, second := signInOf(t, proofs[0]), signInOf(t, proofs[1])
	if !isOnly(first.Entries, played) || !isOnly(second.Entries, played) || first.Nonce == second.Nonce {
		t.Errorf("got %+v and %+v", first, second)
	}
	if len(s.received()) != 0 || stored(tab) != "" {
		t.Errorf("sent %v and stored %q", s.received(), stored(tab))
	}

	typeInto(tab, "#email", "x")
	if got := signInOf(t, prove(tab)); got.Entries != nil {
		t.Errorf("got %+v after an edit", got)
	}

	tab.Run(`Tactus.start({token: "ann"})`)
	typeInto(tab, "#text", "hi")
	key := s.awaitBrowser(tab)
	if got := s.collect(tab); key != first.Browser || len(keysOf(got)) != 2 || entriesOf(got) != nil || stepsOf(got) != nil {
		t.Errorf("after sign-in got %+v", got)
	}
}

func TestConcurrentProofsEachFollowAllInput(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(all+started, field))
	s.awaitBrowser(tab)
	typeInto(tab, "#text", "hello")
	var proofs []string
	browsertest.Wait(t, "two proofs", func() bool {
		proofs = browsertest.Eval[[]string](tab, "Promise.all([Tactus.proof(), Tactus.proof()])")
		return !slices.Contains(proofs, "")
	})
	if s.batchWith(proofs[0]).Seq == s.batchWith(proofs[1]).Seq || len(keysOf(s.batches())) != 5 {
		t.Errorf("got %q after %+v", proofs, s.batches())
	}
}

func TestNoTabGivesAProofWhileOneIsOffline(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab, other := s.open(), s.open()
	tab.SetOffline(true)
	tab.Play(typing(30))
	if prove(tab) != "" || prove(other) != "" {
		t.Error("got a proof with input undelivered")
	}
	tab.SetOffline(false)
	if awaitProof(t, other); len(keysOf(s.batches())) != 30 {
		t.Errorf("got a proof after %d of 30 keystrokes", len(keysOf(s.batches())))
	}
}

func TestAReloadHidesNeitherUndeliveredNorDroppedInput(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusBadGateway)
	tab := s.open()
	tab.Play(typing(5))
	if tab.Reload(); prove(tab) != "" {
		t.Error("got a proof with input undelivered")
	}

	s.answerAlways(http.StatusUnprocessableEntity)
	browsertest.Wait(t, "the refusals", func() bool { flush(tab); return !storesBatches(tab) })
	s.answerAlways(http.StatusNoContent)
	again := prove(tab)
	if tab.Reload(); again != "" || prove(tab) != "" {
		t.Error("got a proof after input was dropped")
	}
	tab.Run(`{ const now = Date.now; Date.now = () => now() + 120e3 }`)
	awaitProof(t, tab)
}

func TestAFormCarriesAProof(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const form = `<form><input id=text name=text required><input type=hidden name=proof data-tactus-proof>
		<button id=save name=do value=save>Save</button><button id=send name=do value=send>Send</button></form>`
	tab := browsertest.Open(t, s.page(all+started, form))
	s.awaitBrowser(tab)
	// Longer timeouts keep the proof from being null on a busy machine.
	tab.Run(`const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms > 100 ? 100 * ms : ms);
		const timeout = AbortSignal.timeout; AbortSignal.timeout = (ms) => timeout(100 * ms)`)
	submitted := func(script string) url.Values {
		tab.Run(`submits = []; onsubmit = ({target, submitter}) => {
			submits.push(String(new URLSearchParams(new FormData(target, submitter))));
			return false;
		};` + script)
		browsertest.Wait(t, "a submit", func() bool { return browsertest.Eval[bool](tab, "submits.length > 0") })
		flush(tab)
		submits := browsertest.Eval[[]string](tab, "submits")
		if len(submits) != 1 {
			t.Errorf("the page saw %q", submits)
		}
		return must.Have(url.ParseQuery(submits[0]))(t)
	}

	tab.Click("#save") // which the empty field refuses
	typeInto(tab, "#text", "hello")
	got := submitted("send.click(); send.click()")
	if s.batchWith(got.Get("proof")); got.Get("do") != "send" || len(keysOf(s.batches())) != 5 {
		t.Errorf("got %v", got)
	}
	if got := submitted("Tactus.stop(); save.click()"); got.Encode() != "do=save&proof=&text=hello" {
		t.Errorf("without consent got %v", got)
	}
}

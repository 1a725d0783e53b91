package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/http/webhook"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
	"github.com/tactus-auth/tactus/timeline"
)

const shopAccount = "user-1"

// A shop is one of the SDKs' examples, which have the same pages, open in a tab.
type shop struct {
	*service
	*browsertest.Tab
	backend    *process
	backendURL string
}

func webhookSecret(letter string) string { return "whsec_" + strings.Repeat(letter, 32) }

// openShop runs an example as .ci/sdks has installed it.
func openShop(t *testing.T, example string) *shop {
	installed := os.Getenv("TACTUS_SDK_EXAMPLES")
	if installed == "" {
		must.HaveInCI(t, "run .ci/sdks DIR, and set TACTUS_SDK_EXAMPLES to DIR")
	}
	s := &shop{service: newService(t, tactus.Policy{TestMode: true, DenyMismatch: true, NotifyOf: []tactus.EventType{tactus.EventReject}})}
	start := func(dir string, command ...string) (p *process, url string) {
		address := porttest.Free(t).String()
		_, port, _ := net.SplitHostPort(address)
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = filepath.Join(installed, "examples", dir)
		cmd.Env = append(os.Environ(), "PORT="+port, "BACKEND_URL="+s.backendURL, "NO_COLOR=1", "TACTUS_URL="+s.url, "TACTUS_API_KEY="+apiKey,
			"TACTUS_WEBHOOK_SECRET="+webhookSecret("a")+" "+webhookSecret("b"))
		p = run(t, cmd)
		p.await("(http://" + address + ")")
		return p, "http://" + address
	}
	if example == "flask" {
		s.backend, s.backendURL = start("flask", ".venv/bin/python", "app.py")
	} else {
		s.backend, s.backendURL = start("express", "node", "dist/app.js")
	}
	origin := s.backendURL
	if example == "react" {
		_, origin = start("react", "node", "node_modules/.bin/vite")
	}
	s.start(origin)
	s.Tab = browsertest.NewBrowser(t).Open(origin)
	s.wantText("This is off")
	return s
}

func (s *shop) wantText(text string) {
	s.t.Helper()
	browsertest.Wait(s.t, text, func() bool {
		return browsertest.Eval[bool](s.Tab, fmt.Sprintf(`!document.querySelector("[aria-busy=true]") && document.body.innerText.includes(%q)`, text))
	})
}

// submit fills a field, unless it is named "", and presses a button.
func (s *shop) submit(button, field, value, want string) {
	s.t.Helper()
	s.Run(fmt.Sprintf("for (const input of document.getElementsByName(%q)) input.value = %q", field, value))
	if browsertest.Eval[bool](s.Tab, `!!document.querySelector("#root")`) {
		s.Click(button) // React loads no new page.
	} else {
		navigate(s.Tab, button)
	}
	s.wantText(want)
}

func (s *shop) typeIn(field string) {
	s.t.Helper()
	var keys timeline.Segment
	for _, at := range []float64{0, 131, 289, 402, 577, 668, 843, 951} {
		keys = append(keys, timeline.Keystroke{Press: at, Release: at + 60 + at/40})
	}
	s.Type("[name="+field+"]", "customer", keys)
}

func (s *shop) signIn() {
	s.t.Helper()
	s.typeIn("username")
	s.submit("#login", "password", s.backend.await(`password: (\w+)`), "Your account")
}

func (s *shop) wantChallenge(address string) {
	s.t.Helper()
	s.submit("#change", "address", address, "To deliver to "+address)
}

func (s *shop) passCode(address string) {
	s.t.Helper()
	s.submit("#confirm", "code", s.backend.await(`one-time code: (\w+)`), "We deliver to "+address)
}

// post sends an address with the tab's cookie and no proof, and returns the status.
func (s *shop) post() int {
	return browsertest.Eval[int](s.Tab, `fetch("/account/address", {method: "POST", body: new URLSearchParams("address=elsewhere")}).then(r => r.status)`)
}

func (s *shop) session() tactus.SessionState {
	s.t.Helper()
	live := s.liveSessions()
	if len(live) != 1 {
		s.t.Fatalf("the live sessions are %+v, want one", live)
	}
	return live[0]
}

func (s *shop) force(verdict client.Verdict) {
	s.t.Helper()
	must.Have(s.ForceVerdict(s.t.Context(), s.session().ID, verdict))(s.t)
}

// wantHistory waits for a session to end, and compares the calls that it got.
func (s *shop) wantHistory(id string, want ...string) {
	s.t.Helper()
	var got []string
	browsertest.Wait(s.t, "the session's end", func() bool {
		got = nil
		for _, e := range must.Have(s.engine.History(s.t.Context(), tactus.HistoryQuery{Account: shopAccount, Session: id, Limit: 100}))(s.t).Events {
			if e.Type == tactus.EventCheck {
				got = append(got, fmt.Sprint(e.Label, " ", e.Level, " ", e.Context["ip"], ": ", e.Proof, " proof, ", e.Action))
			} else if e.Type != tactus.EventVerdict {
				got = append(got, string(e.Type))
			}
		}
		return slices.Contains(got, "end")
	})
	if !slices.Equal(got, want) {
		s.t.Errorf("the history is\n%q, want\n%q", got, want)
	}
}

func TestTheSDKsExamples(t *testing.T) {
	t.Parallel()
	const check = "address high 127.0.0.1: "
	for _, example := range []string{"express", "flask", "react"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, example)

			t.Log("Without consent, the code alone decides.")
			s.signIn()
			s.wantChallenge("No consent")
			s.passCode("No consent")
			if live := s.liveSessions(); len(live) > 0 {
				t.Fatalf("there are sessions without consent: %+v", live)
			}
			s.submit("#logout", "", "", "This is off")

			t.Log("A confirm lets the next request through, but not one without a proof.")
			s.submit("#consent", "", "", "This is on")
			s.signIn()
			first := s.session()
			if first.Browser != "new" || first.Trusted {
				t.Errorf("the sign-in gave %+v, want its proof's browser and no trust", first)
			}
			s.wantChallenge(`<i>"1"</i>`)
			s.passCode(`<i>"1"</i>`)
			s.submit("#change", "address", "Allowed", "We deliver to Allowed")
			if status := s.post(); status != http.StatusForbidden {
				t.Errorf("a request without a proof got %d", status)
			}

			t.Log("Typing that could not be sent outlasts a reload.")
			s.down.Store(true)
			s.typeIn("address")
			s.Reload()
			s.down.Store(false)
			s.Reload() // If the collector came from Tactus, it was missing from the last page.
			browsertest.Wait(t, "the typing", func() bool { return s.session().Keystrokes == 8 })
			s.wantText("Your account")

			t.Log("In an outage, the code alone decides.")
			s.down.Store(true)
			s.wantChallenge("Outage")
			s.passCode("Outage")
			s.down.Store(false)

			t.Log("A session that is over is replaced by one that must be confirmed.")
			must.Succeed(t, s.EndSession(t.Context(), first.ID))
			s.wantHistory(first.ID, "start", check+"good proof, challenge", "confirm", check+"good proof, allow", check+"bad proof, challenge", "end")
			s.wantChallenge("Expired")
			second := s.session()
			if status := s.post(); status != http.StatusForbidden {
				t.Errorf("a request in the new session got %d", status)
			}
			s.passCode("Expired")
			s.submit("#change", "address", "Renewed", "We deliver to Renewed")

			t.Log("A mismatch is denied, and three wrong codes are reported even through an outage.")
			s.force(client.Mismatch)
			s.submit("#change", "address", "Denied", "That is not allowed")
			s.force(client.Uncertain)
			s.wantChallenge("Stranger")
			s.submit("#confirm", "code", "1", "That code is wrong")
			s.submit("#confirm", "code", "2", "That code is wrong")
			failures := strings.Count(s.backend.output(), "calling Tactus")
			s.down.Store(true)
			s.submit("#confirm", "code", "3", "You are signed out")
			browsertest.Wait(t, "the reject to fail", func() bool { return strings.Count(s.backend.output(), "calling Tactus") > failures })
			s.down.Store(false)
			s.wantHistory(second.ID, "start", "confirm", check+"good proof, allow", check+"good proof, deny", check+"good proof, challenge", "reject", "end")

			t.Log("The reject's webhook is taken only with a signature by a listed secret.")
			s.wantWebhook(webhookSecret("c"), webhook.Postponed)
			s.later.Add(int64(10 * time.Second)) // past the wait before a retry
			s.wantWebhook(webhookSecret("c")+" "+webhookSecret("b"), webhook.Delivered)
			s.backend.await("(webhook: session.rejected " + shopAccount + ")")

			t.Log("Signing out ends the session.")
			s.submit("#consent", "", "", "This is on")
			s.signIn()
			third := s.session()
			s.submit("#logout", "", "", "This is off")
			s.wantHistory(third.ID, "start", "end")
			if example == "react" {
				browsertest.Wait(t, "the hook to forget the token", func() bool { return browsertest.Eval[int](s.Tab, "sessionStorage.length") == 0 })
			}
		})
	}
}

func (s *shop) wantWebhook(secrets string, want webhook.Outcome) {
	s.t.Helper()
	var got []webhook.Outcome
	sender := must.Have(webhook.New(s.backendURL+"/webhook", secrets))(s.t)
	must.Succeed(s.t, sender.Deliver(s.t.Context(), s.engine, func(outcome webhook.Outcome, _ error) { got = append(got, outcome) }))
	if !slices.Equal(got, []webhook.Outcome{want}) {
		s.t.Fatalf("the webhook was %v, want %v", got, want)
	}
}

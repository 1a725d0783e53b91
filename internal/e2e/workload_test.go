package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const (
	customers      = 8
	customerPrefix = "customer-"
)

// A workload loads a deployment, and knows what it must hold. Each customer takes
// one new account after another through a plan, one call at a time.
type workload struct {
	*deployment
	plans   []plan
	runs    [customers][]*planRun
	audited [customers]int // plans that were finished at the last audit

	acknowledged atomic.Int64
	cut, applied map[string]int // by call
}

func newWorkload(d *deployment) *workload {
	return &workload{deployment: d, plans: plans(), cut: map[string]int{}, applied: map[string]int{}}
}

// load keeps the customers busy until they are stopped. One whose call fails
// waits for the next load, and then sends it again. Only expected failures are allowed.
func (w *workload) load(c *client.Client, expected func(error) bool) (stop func()) {
	var stopped atomic.Bool
	var wg sync.WaitGroup
	for customer := range customers {
		wg.Go(func() {
			for !stopped.Load() {
				if err := w.current(customer).advance(w.t.Context(), c); err != nil {
					if !expected(err) && w.t.Context().Err() == nil {
						w.t.Error(err)
					}
					return
				}
				w.acknowledged.Add(1)
			}
		})
	}
	w.t.Cleanup(wg.Wait)
	return func() {
		stopped.Store(true)
		wg.Wait()
	}
}

func noneExpected(error) bool { return false }

func (w *workload) current(customer int) *planRun {
	runs := &w.runs[customer]
	if n := len(*runs); n == 0 || (*runs)[n-1].done == len((*runs)[n-1].plan) {
		*runs = append(*runs, &planRun{name: fmt.Sprint(customerPrefix, customer, "-", n), plan: w.plans[(customer+n)%len(w.plans)]})
	}
	return (*runs)[len(*runs)-1]
}

// await returns once so many more calls have been acknowledged.
func (w *workload) await(calls int64) {
	w.t.Helper()
	goal := w.acknowledged.Load() + calls
	browsertest.Wait(w.t, "the customers", func() bool { return w.acknowledged.Load() >= goal || w.t.Failed() })
}

// audit checks the accounts that were used since the last audit, and the whole
// log. A call that was cut off must have been carried out wholly or not at all.
func (w *workload) audit(r replica) {
	w.t.Helper()
	sessions := r.sessions()
	for customer, runs := range w.runs {
		for _, account := range runs[w.audited[customer]:] {
			w.auditRun(r, account, sessions[account.name])
			delete(sessions, account.name)
		}
		w.audited[customer] = max(len(runs)-1, 0)
	}
	for name := range sessions {
		if strings.HasPrefix(name, customerPrefix) {
			w.t.Errorf("a session of %s has come back", name)
		}
	}
	if w.auditLog(); w.t.Failed() {
		w.t.FailNow()
	}
}

// close has the calls that were cut off sent again, and audits every account.
func (w *workload) close(r replica) {
	w.t.Helper()
	for customer := range customers {
		must.Succeed(w.t, w.current(customer).advance(w.t.Context(), r.Client))
		w.acknowledged.Add(1)
	}
	clear(w.audited[:])
	w.audit(r)
}

func (w *workload) auditRun(r replica, account *planRun, sessions []client.Session) {
	got := accountState{Learnt: r.learnt(account.name), Sessions: len(sessions)}
	for _, s := range sessions {
		got.Typed, got.Trusted = s.Keystrokes, s.Trusted
	}
	if next := account.plan[min(account.done, len(account.plan)-1)]; account.cut {
		w.cut[next.call]++
		if account.cut = false; got == next.after && !account.applied {
			w.applied[next.call]++
			if next.call == "start" { // nobody has its token, so it would only expire
				must.Succeed(w.t, r.EndSession(w.t.Context(), sessions[0].ID))
				return
			}
			account.applied = true
		}
	}
	if want := account.lastApplied(); got != want.after {
		w.t.Errorf("after %d steps (%s), %s has %+v, want %+v", account.done, want.call, account.name, got, want.after)
	}
}

// auditLog compares each account's entries. Those of an erased one have no name.
func (w *workload) auditLog() {
	surplus, logged := map[string]int{}, map[string]string{}
	for line := range bytes.Lines(w.cli("log", "--json", "--action", "enroll,erase")) {
		var entry store.Entry
		if must.Succeed(w.t, json.Unmarshal(line, &entry)); entry.Actor == "TACTUS_API_KEY" || entry.Actor == "page" { // and not a command
			if logged[entry.Subject] == "" {
				logged[entry.Subject] = entry.Account + ":"
			}
			logged[entry.Subject] += " " + string(entry.Action)
		}
	}
	for _, entries := range logged {
		surplus[entries]++
	}
	for _, account := range slices.Concat(w.runs[:]...) {
		if s := account.lastApplied(); s.after.Learnt > 0 {
			surplus[account.name+":"+s.log]--
		} else if s.log != "" {
			surplus[":"+s.log]--
		}
	}
	if maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 }); len(surplus) > 0 {
		w.t.Errorf("the log has too many or too few of %#v", surplus)
	}
}

func (w *workload) String() string {
	acknowledged, runs := map[string]int{}, slices.Concat(w.runs[:]...)
	for _, account := range runs {
		for _, s := range account.plan[:account.done] {
			acknowledged[s.call]++
		}
	}
	return fmt.Sprintf("%d accounts; %d calls acknowledged: %v; cut off: %v; of those, carried out: %v",
		len(runs), w.acknowledged.Load(), acknowledged, w.cut, w.applied)
}

// learnt returns the keystrokes of an account, or zero if there is none.
func (r replica) learnt(name string) int {
	r.t.Helper()
	account, err := r.Account(r.t.Context(), name)
	if status(err) != http.StatusNotFound {
		must.Succeed(r.t, err)
	}
	return account.Keystrokes
}

// sessions returns the live ones, by account.
func (r replica) sessions() map[string][]client.Session {
	r.t.Helper()
	var page struct {
		Sessions []client.Session
		Next     string
	}
	must.Succeed(r.t, json.Unmarshal(must.Have(r.get(fmt.Sprint("/v1/sessions?limit=", tactus.MaxSessionPage)))(r.t), &page))
	if page.Next != "" {
		r.t.Fatal("there are more sessions than were ever left open")
	}
	byAccount := map[string][]client.Session{}
	for _, s := range page.Sessions {
		byAccount[s.Account] = append(byAccount[s.Account], s)
	}
	return byAccount
}

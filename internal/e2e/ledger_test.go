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
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const (
	customers      = 8
	customerPrefix = "customer-"
)

// A ledger loads a deployment, and knows what it must hold. Each customer lives
// one life after another, one call at a time.
type ledger struct {
	*deployment
	plans   []plan
	lives   [customers][]*life
	audited [customers]int // lives that were over at the last audit

	acknowledged atomic.Int64
	cut, applied map[string]int // by call
}

func newLedger(d *deployment) *ledger {
	return &ledger{deployment: d, plans: plans(), cut: map[string]int{}, applied: map[string]int{}}
}

// load keeps the customers busy until they are stopped. One whose call fails
// waits for the next load, and then sends it again. The failure must be excused.
func (l *ledger) load(c *client.Client, excused func(error) bool) (stop func()) {
	var stopped atomic.Bool
	var wg sync.WaitGroup
	for customer := range customers {
		wg.Go(func() {
			for !stopped.Load() {
				if err := l.current(customer).advance(l.t.Context(), c); err != nil {
					if !excused(err) && l.t.Context().Err() == nil {
						l.t.Error(err)
					}
					return
				}
				l.acknowledged.Add(1)
			}
		})
	}
	l.t.Cleanup(wg.Wait)
	return func() {
		stopped.Store(true)
		wg.Wait()
	}
}

func noExcuse(error) bool { return false }

func (l *ledger) current(customer int) *life {
	lives := &l.lives[customer]
	if n := len(*lives); n == 0 || (*lives)[n-1].done == len((*lives)[n-1].plan) {
		*lives = append(*lives, &life{name: fmt.Sprint(customerPrefix, customer, "-", n), plan: l.plans[(customer+n)%len(l.plans)]})
	}
	return (*lives)[len(*lives)-1]
}

// await returns once so many more calls have been acknowledged.
func (l *ledger) await(calls int64) {
	l.t.Helper()
	goal := l.acknowledged.Load() + calls
	browsertest.Wait(l.t, "the customers", func() bool { return l.acknowledged.Load() >= goal || l.t.Failed() })
}

// audit checks the accounts that were used since the last audit, and the whole
// log. A call that was cut off must have been carried out wholly or not at all.
func (l *ledger) audit(r replica) {
	l.t.Helper()
	sessions := r.sessions()
	for customer, lives := range l.lives {
		for _, life := range lives[l.audited[customer]:] {
			l.auditLife(r, life, sessions[life.name])
			delete(sessions, life.name)
		}
		l.audited[customer] = max(len(lives)-1, 0)
	}
	for name := range sessions {
		if strings.HasPrefix(name, customerPrefix) {
			l.t.Errorf("a session of %s has come back", name)
		}
	}
	if l.auditLog(); l.t.Failed() {
		l.t.FailNow()
	}
}

// close has the calls that were cut off sent again, and audits every account.
func (l *ledger) close(r replica) {
	l.t.Helper()
	for customer := range customers {
		must.Succeed(l.t, l.current(customer).advance(l.t.Context(), r.Client))
		l.acknowledged.Add(1)
	}
	clear(l.audited[:])
	l.audit(r)
}

func (l *ledger) auditLife(r replica, life *life, sessions []client.Session) {
	got := balance{Learnt: r.learnt(life.name), Sessions: len(sessions)}
	for _, s := range sessions {
		got.Typed, got.Trusted = s.Keystrokes, s.Trusted
	}
	if next := life.plan[min(life.done, len(life.plan)-1)]; life.cut {
		l.cut[next.call]++
		if life.cut = false; got == next.after && !life.applied {
			l.applied[next.call]++
			if next.call == "start" { // nobody has its token, so it would only expire
				must.Succeed(l.t, r.EndSession(l.t.Context(), sessions[0].ID))
				return
			}
			life.applied = true
		}
	}
	if want := life.booked(); got != want.after {
		l.t.Errorf("after %d steps (%s), %s has %+v, want %+v", life.done, want.call, life.name, got, want.after)
	}
}

// auditLog compares each account's entries. Those of an erased one have no name.
func (l *ledger) auditLog() {
	surplus, logged := map[string]int{}, map[string]string{}
	for line := range bytes.Lines(l.cli("log", "--json", "--action", "enroll,erase")) {
		var entry tactus.LogEntry
		if must.Succeed(l.t, json.Unmarshal(line, &entry)); entry.Actor == "TACTUS_API_KEY" || entry.Actor == "page" { // and not a command
			if logged[entry.Subject] == "" {
				logged[entry.Subject] = entry.Account + ":"
			}
			logged[entry.Subject] += " " + string(entry.Action)
		}
	}
	for _, entries := range logged {
		surplus[entries]++
	}
	for _, life := range slices.Concat(l.lives[:]...) {
		if s := life.booked(); s.after.Learnt > 0 {
			surplus[life.name+":"+s.log]--
		} else if s.log != "" {
			surplus[":"+s.log]--
		}
	}
	if maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 }); len(surplus) > 0 {
		l.t.Errorf("the log has too many or too few of %#v", surplus)
	}
}

func (l *ledger) String() string {
	acknowledged, lives := map[string]int{}, slices.Concat(l.lives[:]...)
	for _, life := range lives {
		for _, s := range life.plan[:life.done] {
			acknowledged[s.call]++
		}
	}
	return fmt.Sprintf("%d accounts; %d calls acknowledged: %v; cut off: %v; of those, carried out: %v",
		len(lives), l.acknowledged.Load(), acknowledged, l.cut, l.applied)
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

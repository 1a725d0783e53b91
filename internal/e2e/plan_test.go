package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/tactus-auth/tactus/client"
)

// An accountState is what the service should hold of one account.
type accountState struct {
	Learnt int // zero if there is no account

	Sessions, Typed int
	Trusted         bool
}

// A step is one call, and the state of the account once it has been made.
type step struct {
	call    string
	keys    []client.Keystroke
	seq     int
	trusted bool

	after accountState
	log   string // the actions in the audit log so far
}

// A plan is a list of steps, whose states come from plain arithmetic. That
// holds because the typist is always the owner, and reads as the owner.
type plan []step

func (p plan) last() step {
	if len(p) == 0 {
		return step{}
	}
	return p[len(p)-1]
}

func (p plan) then(s step, change func(*accountState)) plan {
	before := p.last()
	s.after, s.log = before.after, before.log
	switch change(&s.after); {
	case s.call == "erase":
		s.log += " erase"
	case s.call == "enroll", before.after.Learnt == 0 && s.after.Learnt > 0:
		s.log += " enroll"
	}
	return append(slices.Clip(p), s)
}

func (p plan) enroll(keystrokes int) plan {
	return p.then(step{call: "enroll", keys: typed(0, len(p), keystrokes)}, func(a *accountState) { a.Learnt += keystrokes })
}

func (p plan) start(trusted bool) plan {
	return p.then(step{call: "start", trusted: trusted}, func(a *accountState) { a.Sessions, a.Trusted = 1, trusted })
}

func (p plan) types(keystrokes int) plan {
	for _, batch := range batches("", "", typed(0, len(p), keystrokes)) {
		p = p.then(step{call: "batch", keys: batch.Keys, seq: p.last().after.Typed / batchSize}, func(a *accountState) {
			if a.Typed += batchSize; a.Trusted {
				a.Learnt += batchSize
			}
		})
	}
	return p
}

func (p plan) confirm() plan {
	return p.then(step{call: "confirm"}, func(a *accountState) { a.Trusted, a.Learnt = true, a.Learnt+a.Typed })
}

func (p plan) end() plan {
	return p.then(step{call: "end"}, func(a *accountState) { *a = accountState{Learnt: a.Learnt} })
}

func (p plan) erase() plan {
	return p.then(step{call: "erase"}, func(a *accountState) { *a = accountState{} })
}

func (p plan) erases() bool { return strings.Contains(p.last().log, "erase") }

var plans = sync.OnceValue(func() []plan {
	returning := plan{}.enroll(300).start(false).types(80).confirm().types(40)
	newcomer := plan{}.start(true).types(120)
	return []plan{
		returning.end().enroll(100),
		returning.erase(),
		newcomer.end().enroll(200).erase(),
		newcomer.erase().enroll(200).start(true).types(60).end(),
		plan{}.enroll(300).start(true).types(500).end(), // long enough for its batches to be moved to the session log
	}
})

// A planRun is one account's progress through a plan.
type planRun struct {
	name    string
	plan    plan
	done    int // steps that were acknowledged
	session client.NewSession

	cut     bool // whether the next step was sent and not acknowledged
	applied bool // whether an audit has found that it was carried out all the same
}

// lastApplied returns the last step that the service is known to have carried out.
func (r *planRun) lastApplied() step {
	if r.applied {
		return r.plan[r.done]
	}
	return r.plan[:r.done].last()
}

// advance makes the next call, which may be a repeat of one that was cut off.
func (r *planRun) advance(ctx context.Context, c *client.Client) (err error) {
	s, repeated := r.plan[r.done], false
	switch s.call {
	case "enroll":
		_, err = c.Enroll(ctx, r.name, s.keys)
		repeated = isReplay(err)
	case "start":
		r.session, err = c.StartSession(ctx, r.name, s.trusted)
	case "batch":
		err = c.AddBatch(ctx, client.Batch{Token: r.session.Token, Seq: s.seq, Keys: s.keys})
	case "confirm":
		_, err = c.ConfirmSession(ctx, r.session.ID)
	case "end":
		err = c.EndSession(ctx, r.session.ID)
		repeated = status(err) == http.StatusNotFound
	case "erase":
		err = c.Erase(ctx, r.name)
		repeated = status(err) == http.StatusNotFound
	}
	if err != nil && (!repeated || !r.applied) {
		r.cut = !errors.Is(err, syscall.ECONNREFUSED)
		return fmt.Errorf("step %d (%s) of %s: %w", r.done, s.call, r.name, err)
	}
	r.done, r.cut, r.applied = r.done+1, false, false
	return nil
}

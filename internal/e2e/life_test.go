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

// A balance is what the service should hold of one account.
type balance struct {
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

	after balance
	log   string // the actions in the audit log so far
}

// A plan is a list of steps, whose balances come from plain arithmetic. That
// holds because the typist is always the owner, and reads as the owner.
type plan []step

func (p plan) last() step {
	if len(p) == 0 {
		return step{}
	}
	return p[len(p)-1]
}

func (p plan) then(s step, change func(*balance)) plan {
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
	return p.then(step{call: "enroll", keys: typed(0, len(p), keystrokes)}, func(b *balance) { b.Learnt += keystrokes })
}

func (p plan) start(trusted bool) plan {
	return p.then(step{call: "start", trusted: trusted}, func(b *balance) { b.Sessions, b.Trusted = 1, trusted })
}

func (p plan) types(keystrokes int) plan {
	for _, batch := range batches("", "", typed(0, len(p), keystrokes)) {
		p = p.then(step{call: "batch", keys: batch.Keys, seq: p.last().after.Typed / batchSize}, func(b *balance) {
			if b.Typed += batchSize; b.Trusted {
				b.Learnt += batchSize
			}
		})
	}
	return p
}

func (p plan) confirm() plan {
	return p.then(step{call: "confirm"}, func(b *balance) { b.Trusted, b.Learnt = true, b.Learnt+b.Typed })
}

func (p plan) end() plan {
	return p.then(step{call: "end"}, func(b *balance) { *b = balance{Learnt: b.Learnt} })
}

func (p plan) erase() plan {
	return p.then(step{call: "erase"}, func(b *balance) { *b = balance{} })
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
		plan{}.enroll(300).start(true).types(500).end(), // long enough to file its receipts
	}
})

// A life is one account's progress through a plan.
type life struct {
	name    string
	plan    plan
	done    int // steps that were acknowledged
	session client.NewSession

	cut     bool // whether the next step was sent and not acknowledged
	applied bool // whether an audit has found that it was carried out all the same
}

// booked returns the last step that the service is known to have carried out.
func (l *life) booked() step {
	if l.applied {
		return l.plan[l.done]
	}
	return l.plan[:l.done].last()
}

// advance makes the next call, which may be a repeat of one that was cut off.
func (l *life) advance(ctx context.Context, c *client.Client) (err error) {
	s, repeated := l.plan[l.done], false
	switch s.call {
	case "enroll":
		_, err = c.Enroll(ctx, l.name, s.keys)
		repeated = isReplay(err)
	case "start":
		l.session, err = c.StartSession(ctx, l.name, s.trusted)
	case "batch":
		err = c.AddBatch(ctx, client.Batch{Token: l.session.Token, Seq: s.seq, Keys: s.keys})
	case "confirm":
		_, err = c.ConfirmSession(ctx, l.session.ID)
	case "end":
		err = c.EndSession(ctx, l.session.ID)
		repeated = status(err) == http.StatusNotFound
	case "erase":
		err = c.Erase(ctx, l.name)
		repeated = status(err) == http.StatusNotFound
	}
	if err != nil && (!repeated || !l.applied) {
		l.cut = !errors.Is(err, syscall.ECONNREFUSED)
		return fmt.Errorf("step %d (%s) of %s: %w", l.done, s.call, l.name, err)
	}
	l.done, l.cut, l.applied = l.done+1, false, false
	return nil
}

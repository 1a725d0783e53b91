package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/simulate"
)

// A script is simulated typing: an owner's lesson, more of the owner, and then a
// stranger at the same keyboard.
type script []cue

type cue struct {
	tactus.Batch
	stranger bool
}

const (
	ownerKeys, strangerKeys = 250, 200
	cueKeys                 = 25
	maxAuditions            = 40
)

var errNoScript = errors.New("this model told none of the simulated typists apart")

func newScript(seed uint64) script {
	var s script
	people := simulate.Population{Seed: seed}
	for sitting, part := range []struct{ subject, keystrokes int }{{0, lessonKeys}, {0, ownerKeys}, {1, strangerKeys}} {
		typing := people.SessionOn(people.Device(0), part.subject, sitting, part.keystrokes)
		for keys := range slices.Chunk(slices.Concat(typing.Segments...), cueKeys) {
			s = append(s, cue{tactus.Batch{Stream: fmt.Sprint(sitting), Seq: len(s), Keys: keys}, part.subject != 0})
		}
	}
	return s
}

// audition returns the first script that shows the turn clearly under the
// configured model. Verdicts depend only on the typing, so it will do so again.
func audition(ctx context.Context, dir string, cfg Config) (_ script, err error) {
	engine, err := openEngine(ctx, dir, cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	for seed := range uint64(maxAuditions) {
		s := newScript(seed)
		if good, err := showsTurn(ctx, newVisitor(engine, s)); good || err != nil {
			return s, err
		}
	}
	return nil, errNoScript
}

// showsTurn plays a visitor's script, and reports whether the owner came to
// match and stayed so, the stranger ended as a mismatch, and a clock showed.
func showsTurn(ctx context.Context, v *visitor) (bool, error) {
	err := v.begin(ctx)
	for err == nil && len(v.script) > 0 {
		err = v.advance(ctx)
	}
	if err != nil {
		return false, err
	}
	state, looks, err := v.engine.SessionHistory(ctx, v.session.ID)
	wavered := slices.ContainsFunc(looks, func(l tactus.Look) bool {
		return l.Keystrokes > v.handover/3 && l.Keystrokes <= v.handover && l.Verdict != tactus.Match
	})
	return v.handover > 0 && !wavered && state.Verdict == tactus.Mismatch && len(v.findClocks().Clocks) > 0, err
}

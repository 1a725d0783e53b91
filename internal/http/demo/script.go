package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/simulate"
)

// A script is simulated typing: an owner's enrolment, more of the owner, and then a
// stranger at the same keyboard.
type script []scriptedBatch

type scriptedBatch struct {
	tactus.Batch
	stranger bool
}

const (
	ownerKeys, strangerKeys = 250, 200
	batchKeys               = 25
	maxScripts              = 40
)

var errNoScript = errors.New("this model told none of the simulated typists apart")

func newScript(seed uint64) script {
	var s script
	people := simulate.Population{Seed: seed}
	for sitting, part := range []struct{ subject, keystrokes int }{{0, enrollKeys}, {0, ownerKeys}, {1, strangerKeys}} {
		typing := people.SessionOn(people.Device(0), part.subject, sitting, part.keystrokes)
		for keys := range slices.Chunk(slices.Concat(typing.Segments...), batchKeys) {
			s = append(s, scriptedBatch{tactus.Batch{Stream: fmt.Sprint(sitting), Seq: len(s), Keys: keys}, part.subject != 0})
		}
	}
	return s
}

// chooseScript returns the first script that shows the takeover clearly under the
// configured model. Verdicts depend only on the typing, so it will do so again.
func chooseScript(ctx context.Context, dir string, cfg Config) (_ script, err error) {
	engine, err := openEngine(ctx, dir, cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	for seed := range uint64(maxScripts) {
		s := newScript(seed)
		if good, err := showsTakeover(ctx, newVisitor(engine, s)); good || err != nil {
			return s, err
		}
	}
	return nil, errNoScript
}

// showsTakeover plays a visitor's script. It reports whether the owner matched
// steadily, the stranger ended as a mismatch, and a clock was found.
func showsTakeover(ctx context.Context, v *visitor) (bool, error) {
	err := v.begin(ctx)
	for err == nil && len(v.script) > 0 {
		err = v.advance(ctx)
	}
	if err != nil {
		return false, err
	}
	state, windows, err := v.engine.SessionHistory(ctx, v.session.ID)
	wavered := slices.ContainsFunc(windows, func(w tactus.Window) bool {
		return w.Keystrokes > v.handover/3 && w.Keystrokes <= v.handover && w.Verdict != tactus.Match
	})
	return v.handover > 0 && !wavered && state.Verdict == tactus.Mismatch && len(v.findClocks().Clocks) > 0, err
}

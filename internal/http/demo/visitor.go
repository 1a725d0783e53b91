package demo

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	enrollKeys = 400  // typed before the profile is used to judge anyone
	shownKeys  = 1500 // kept for the charts
	clockEvery = 20   // keystrokes between searches for clocks
)

// A visitor is one account and its two sessions: a trusted one that enrols the
// profile, and then one that nobody vouches for.
type visitor struct {
	engine          *tactus.Engine
	account, cookie string
	simulated       bool

	mu             sync.Mutex
	arrived, typed time.Time
	dismissed      bool
	session        tactus.NewSession
	enrolled       bool
	handover       int    // the keystroke at which the keyboard changed hands, or zero
	script         script // what is left to play

	// The engine does not give out a session's timings, so the charts have a copy.
	typing, enrollment timeline.Timeline
	last               tactus.Batch
	spectrum           spectrum
	unanalysed         int
}

func openEngine(ctx context.Context, dir string, cfg Config) (*tactus.Engine, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return tactus.Open(ctx, tactus.Config{Dir: dir, EncryptionKey: base64.StdEncoding.EncodeToString(key), Model: cfg.Model, Now: cfg.Now})
}

func newVisitor(engine *tactus.Engine, play script) *visitor {
	v := &visitor{engine: engine, script: play, simulated: play != nil, arrived: engine.Now(), typed: engine.Now()}
	v.spectrum = spectrumOf(v.typing)
	if v.account = "demo-visitor-"; v.simulated {
		v.account = "demo-simulated-"
	}
	v.account += strings.ToLower(rand.Text()[:10])
	return v
}

func (v *visitor) expired() bool {
	now := v.engine.Now()
	return v.dismissed || now.Sub(v.typed) >= idleLimit || now.Sub(v.arrived) >= lifetime
}

func (v *visitor) begin(ctx context.Context) (err error) {
	v.session, err = v.engine.StartSession(ctx, v.account, !v.enrolled)
	return err
}

// record keeps a batch that the engine has accepted.
func (v *visitor) record(batch tactus.Batch) {
	continues := len(v.typing.Segments) > 0 && batch.Stream == v.last.Stream
	if continues && batch.Seq <= v.last.Seq {
		return
	}
	keys, earlier := batch.Keys, v.typing
	if last := len(earlier.Segments) - 1; continues {
		keys, earlier.Segments = slices.Concat(earlier.Segments[last], keys), earlier.Segments[:last]
	}
	v.typing = timeline.Join(earlier, timeline.New(keys)).Tail(shownKeys)
	v.last, v.typed = batch, v.engine.Now()
	v.unanalysed += len(batch.Keys)
}

// advance plays the script's next batch, and starts the second session once enrolment is complete.
func (v *visitor) advance(ctx context.Context) error {
	if len(v.script) > 0 {
		if err := v.play(ctx); err != nil {
			return err
		}
	}
	state, _, err := v.engine.SessionHistory(ctx, v.session.ID)
	switch {
	case err != nil:
		return err
	case state.Verdict == tactus.Mismatch && !state.Challenged:
		// This is when a site would ask, so the console counts a challenge.
		_, err = v.engine.CheckSession(ctx, v.session.ID, 0)
		return err
	case v.enrolled || state.Keystrokes < enrollKeys:
		return nil
	}
	account, err := v.engine.Account(ctx, v.account)
	if errors.Is(err, tactus.ErrNotFound) || err == nil && !account.Ready {
		return nil // the engine would not learn from this typing, and the page says why
	} else if err != nil {
		return err
	}
	if err := v.engine.EndSession(ctx, v.session.ID); err != nil {
		return err
	}
	v.enrolled, v.enrollment = true, v.typing
	return v.begin(ctx)
}

func (v *visitor) play(ctx context.Context) error {
	next := v.script[0]
	if next.stranger && v.handover == 0 {
		if err := v.handOver(ctx); err != nil {
			return err
		}
	}
	if err := v.engine.AddBatch(ctx, v.session.Token, next.Batch); err != nil {
		return err
	}
	v.script = v.script[1:]
	v.record(next.Batch)
	return nil
}

// handOver only marks the chart. The engine is not told.
func (v *visitor) handOver(ctx context.Context) error {
	state, _, err := v.engine.SessionHistory(ctx, v.session.ID)
	if v.enrolled {
		v.handover = state.Keystrokes
	}
	return err
}

// confirm stands for passing a second factor.
func (v *visitor) confirm(ctx context.Context) error {
	v.handover = 0
	_, err := v.engine.ConfirmSession(ctx, v.session.ID)
	return err
}

func (v *visitor) findClocks() spectrum {
	if v.unanalysed >= clockEvery {
		v.spectrum, v.unanalysed = spectrumOf(v.typing), 0
	}
	return v.spectrum
}

package demo

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	enrollKeys   = 400 // of writing, before the profile is used to judge any
	minEntryKeys = 10  // A shorter text tells few people apart.
)

// A phase is how far a visitor has come.
type phase string

const (
	welcome      phase = "welcome"
	ownerVisits  phase = "owner-visits"
	friendVisits phase = "friend-visits"
	enrolling    phase = "enrolling"
	ownerWrites  phase = "owner-writes"
	friendWrites phase = "friend-writes"
	finished     phase = "finished"
)

func (p phase) signsIn() bool { return p == ownerVisits || p == friendVisits }

// A refusal is the visitor's own mistake, in words for them.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errNoEntry    refusal = "That could not be timed. Type it straight through, with no pasting, suggestions or corrections."
	errShortEntry refusal = "That is too short to show a rhythm. Use 10 characters or more."
	errOtherEntry refusal = "That is not the text of the first sign-in. Please type the same one."
)

// A visitor is one account, to which the demo acts as a site's backend would. An action
// that does not belong to the present phase does nothing, so a repeated one is harmless.
type visitor struct {
	engine          *tactus.Engine
	account, cookie string

	mu            sync.Mutex
	arrived, used time.Time
	dismissed     bool

	phase    phase
	finished bool              // which hides the phase, so that the visitor can go back to it
	session  tactus.NewSession // zero while signed out
	vouched  bool              // whether the session began as trusted
	goal     int               // the keystroke at which enrolment is complete
	handover int               // the keystroke at which the keyboard changed hands
	recording
}

func openEngine(ctx context.Context, dir string, cfg Config) (*tactus.Engine, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return tactus.Open(ctx, tactus.Config{Dir: dir, EncryptionKey: base64.StdEncoding.EncodeToString(key), Model: cfg.Model, Now: cfg.Now})
}

func newVisitor(engine *tactus.Engine) *visitor {
	account := "demo-visitor-" + strings.ToLower(rand.Text()[:10])
	return &visitor{engine: engine, account: account, phase: ownerVisits, arrived: engine.Now(), used: engine.Now()}
}

func (v *visitor) expired() bool {
	now := v.engine.Now()
	return v.dismissed || now.Sub(v.used) >= idleLimit || now.Sub(v.arrived) >= lifetime
}

func (v *visitor) signedIn() bool { return v.session.ID != "" }

func (v *visitor) state(ctx context.Context) (tactus.SessionState, error) {
	state, _, err := v.engine.SessionHistory(ctx, v.session.ID)
	return state, err
}

// begin starts a session in place of any earlier one.
func (v *visitor) begin(ctx context.Context, p phase, vouched bool, proof string) (err error) {
	if err = v.end(ctx); err == nil {
		v.session, err = v.engine.SignIn(ctx, v.account, vouched, proof)
	}
	if err == nil {
		v.phase, v.vouched, v.used = p, vouched, v.engine.Now()
	}
	return err
}

// end ends the session, if there is one. Visitors who go on from a sign-in of their
// own have said that it was theirs, which stands for a second factor.
func (v *visitor) end(ctx context.Context) error {
	if !v.signedIn() {
		return nil
	}
	if v.phase == ownerVisits {
		state, err := v.state(ctx)
		if err == nil && !v.vouched {
			_, err = v.engine.ConfirmSession(ctx, v.session.ID)
		}
		if err != nil {
			return err
		}
		if state.Verdict != tactus.Mismatch && obstacle(state) == "" {
			v.keepEntry()
		}
	}
	if err := v.engine.EndSession(ctx, v.session.ID); err != nil {
		return err
	}
	v.session = tactus.NewSession{}
	v.clearSession()
	return nil
}

// signIn takes the proof of the sign-in form. It vouches for the owner until there
// are enough entries to judge the next by.
func (v *visitor) signIn(ctx context.Context, proof string) error {
	if !v.phase.signsIn() || v.signedIn() {
		return nil
	}
	keys, err := v.entryIn(proof)
	if err == nil {
		err = v.begin(ctx, v.phase, v.signIns < tactus.MinEntries, proof)
	}
	if err != nil {
		return err
	}
	v.entry = keys
	return v.refresh(ctx)
}

// entryIn returns the entry in a proof, if it can be compared with the earlier ones. A real
// site would let the visitor in without one, but here there would be nothing to show.
func (v *visitor) entryIn(proof string) (timeline.Segment, error) {
	var entries []timeline.Entry
	signIn, ok := browser.ParseSignIn(proof, v.engine.Now())
	switch {
	case !ok && signIn.Content != "":
		return nil, refusal("That sign-in was refused. Check that this device's clock and the server's agree.")
	case json.Unmarshal(signIn.Fields[entry.Field], &entries) != nil || len(entries) != 1 || entries[0].Check() != nil:
		return nil, errNoEntry
	case v.signIns > 0 && len(entries[0].Keys) != len(v.entries[0]):
		return nil, errOtherEntry
	case len(entries[0].Keys) < minEntryKeys:
		return nil, errShortEntry
	}
	return entries[0].Keys, nil
}

func (v *visitor) signOut(ctx context.Context) error {
	if !v.phase.signsIn() {
		return nil
	}
	return v.end(ctx)
}

// inviteFriend gives the sign-in form to someone else.
func (v *visitor) inviteFriend(ctx context.Context) error {
	if v.phase != ownerVisits || v.vouched || !v.signedIn() {
		return nil
	}
	err := v.end(ctx)
	if err == nil {
		v.phase = friendVisits
	}
	return err
}

// write starts the trusted session that enrols the owner's free typing.
func (v *visitor) write(ctx context.Context) error {
	if !v.phase.signsIn() {
		return nil
	}
	v.goal = enrollKeys
	return v.begin(ctx, enrolling, true, "")
}

// handOver only marks the chart. The engine is not told.
func (v *visitor) handOver(ctx context.Context) error {
	if v.phase != ownerWrites {
		return nil
	}
	state, err := v.state(ctx)
	if err == nil {
		v.phase, v.handover = friendWrites, state.Keystrokes
	}
	return err
}

// confirm stands for passing a second factor while writing.
func (v *visitor) confirm(ctx context.Context) error {
	if v.phase.signsIn() {
		return nil
	}
	state, err := v.engine.ConfirmSession(ctx, v.session.ID)
	if v.phase == friendWrites {
		v.phase = ownerWrites
	}
	v.goal, v.handover = max(v.goal, state.Keystrokes+tactus.MinProfile), 0
	return err
}

func (v *visitor) finish(context.Context) error {
	v.finished = true
	return nil
}

func (v *visitor) goBack(context.Context) error {
	v.finished = false
	return nil
}

// refresh acts on the latest verdict: it challenges a mismatch, and follows a complete
// enrolment with a session that nobody vouches for.
func (v *visitor) refresh(ctx context.Context) error {
	if !v.signedIn() {
		return nil
	}
	state, err := v.state(ctx)
	switch {
	case err != nil:
	case state.Verdict == tactus.Mismatch && !state.Challenged:
		// This is when a site would ask, so the console counts a challenge.
		_, err = v.engine.CheckSession(ctx, v.session.ID, 0)
	case v.phase == enrolling && state.Trusted && obstacle(state) == "" && state.Keystrokes >= v.goal:
		typed := v.typing
		if err = v.begin(ctx, ownerWrites, false, ""); err == nil {
			v.enrollment = typed
		}
	}
	return err
}

// Package mobile guards a drawn keyboard on the device itself. It is package
// [touch] behind an API that gobind accepts, for Android and iOS apps; the
// keyboard for pages runs it as WebAssembly.
package mobile

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/session/trust"
	"github.com/tactus-auth/tactus/touch"
)

// The verdicts of [Guard.Up].
const (
	Match        = string(touch.Match)
	Uncertain    = string(touch.Uncertain)
	Mismatch     = string(touch.Mismatch)
	Insufficient = string(touch.Insufficient)
	Learning     = string(touch.Learning)
)

// Backspace is the name of the key that erases. It tells a guard of corrections.
const Backspace = touch.Backspace

const (
	// window is how many presses are judged together. A trusted press is learnt
	// only after as many more, so that a mismatch can still keep it out.
	window = touch.DefaultWindow
	// maxRelearning is the most presses that a wrongly flagged owner may take to match again.
	maxRelearning = 100
	// A phone can change hands in this many milliseconds, so after such a pause
	// earlier presses no longer speak for the typist.
	handover = 3000
)

// A Key is a key as drawn.
type Key struct{ drawn touch.Key }

// NewKey returns a key whose bounds are in the units of the finger's position.
// Its name should not depend on the shift state.
func NewKey(name string, left, top, width, height float64) *Key {
	return &Key{touch.Key{Name: name, X: left + width/2, Y: top + height/2, Width: width, Height: height}}
}

// A Guard judges the presses on one layout against one owner, and learns from
// those that the app vouches for. Any thread may call it.
type Guard struct {
	mu        sync.Mutex
	strangers *touch.Population
	model     *touch.Model
	window    *touch.Window
	tracker   touch.Tracker
	result    touch.Result
	lifted    float64 // when the latest press ended
	secret    bool

	trust      trust.Machine
	relearning int // presses left in the state Enrolling
	// waiting holds the presses that may yet be learnt: the latest trusted ones,
	// or those of a secret that the app may confirm.
	waiting []touch.Press
}

// OpenGuard returns the guard that [Guard.Save] saved, or a new one if saved is
// empty. The population is a saved [touch.Population], or empty for the default.
// The guard starts with nobody vouched for.
func OpenGuard(saved, population []byte) (_ *Guard, err error) {
	// Package fmt would add a fifth to the WebAssembly.
	var strangers *touch.Population
	if len(population) > 0 {
		if strangers, err = touch.LoadPopulation(population); err != nil {
			return nil, errors.Join(errors.New("cannot read the population"), err)
		}
	}
	g := &Guard{strangers: strangers, model: touch.NewModel(strangers), waiting: make([]touch.Press, 0, window)}
	if len(saved) > 0 {
		if g.model, err = touch.LoadModel(saved[1:], strangers); err != nil {
			return nil, errors.Join(errors.New("cannot read the saved model, so erase it"), err)
		}
		if saved[0] != 0 {
			g.trust.Flag(decide.DifferentPerson)
		}
	}
	g.window = g.model.NewWindow(window)
	return g, nil
}

// Save returns the model as [Guard.Reset] would leave it, and whether a stranger
// is flagged. It holds no text and no times, but it does count keys: store it
// encrypted. Save again after a mismatch, which withdraws the latest presses.
func (g *Guard) Save() ([]byte, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var flagged byte
	if g.trust.Mismatched() {
		flagged = 1
	}
	model, err := g.model.MarshalBinary()
	if err == nil && g.trust.State.Learns() {
		model, err = g.withWaiting(model)
	}
	return append([]byte{flagged}, model...), err
}

// withWaiting adds to a saved model the presses that a reset would learn, and leaves g as it is.
func (g *Guard) withWaiting(saved []byte) ([]byte, error) {
	model, err := touch.LoadModel(saved, g.strangers)
	if err != nil {
		return nil, err
	}
	twin := Guard{model: model, tracker: g.tracker, result: g.result, trust: g.trust, waiting: slices.Clone(g.waiting)}
	twin.flush()
	return model.MarshalBinary()
}

// SetSecret says whether the presses to come are of a PIN, a password or the
// like. Those are judged and learnt without their keys.
func (g *Guard) SetSecret(secret bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.secret = secret
}

// Down records a finger landing on key. Times are in milliseconds, and a
// pressure or size that is not measured is zero or a constant.
func (g *Guard) Down(finger int, time, x, y, pressure, size float64, key *Key) {
	if key == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if time-g.lifted > handover && g.window.Result().Score > 0 {
		g.restart()
	}
	drawn := key.drawn
	if g.secret {
		drawn.Name = ""
	}
	g.tracker.Down(touch.Event{Finger: finger, Time: time, X: x, Y: y, Pressure: pressure, Size: size}, drawn)
}

// Move records the state of a finger that is down.
func (g *Guard) Move(finger int, time, x, y, pressure, size float64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tracker.Move(touch.Event{Finger: finger, Time: time, X: x, Y: y, Pressure: pressure, Size: size})
}

// Cancel forgets a finger that made no ordinary press.
func (g *Guard) Cancel(finger int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tracker.Cancel(finger)
}

// Up records a finger lifting, and returns the verdict on the latest 15
// presses. Once it is [Mismatch], it stays so until [Guard.Vouch]. A finger that
// was not down is no evidence, and gives [Insufficient].
func (g *Guard) Up(finger int, time, x, y, pressure, size float64) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire()
	press, ok := g.tracker.Up(touch.Event{Finger: finger, Time: time, X: x, Y: y, Pressure: pressure, Size: size})
	if !ok {
		return Insufficient
	}
	g.lifted = time
	g.judge(press)
	g.collect()
	return string(g.result.Verdict)
}

// Score is the natural log of how much likelier the presses behind the latest
// verdict are from the owner than from a stranger.
func (g *Guard) Score() float64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.result.Score
}

// Learnt returns how many presses the model has learnt.
func (g *Guard) Learnt() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.model.Presses()
}

// Flagged reports whether there has been a mismatch since the app last vouched.
func (g *Guard) Flagged() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.trust.Mismatched()
}

// Vouch says that the owner is typing, as a second factor has just shown. What
// is typed next is learnt, until a mismatch, [Guard.Reset], or 15 minutes with no
// vouch and no match. If a stranger was flagged, the owner's typing may have
// changed, so the verdict is [Learning] until it matches again, for at most 100
// presses and 15 minutes.
func (g *Guard) Vouch() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire()
	g.restart()
	flagged := g.trust.Mismatched()
	if flagged {
		g.relearning = maxRelearning
	}
	g.trust.Vouch(wallClock(), flagged || g.trust.State == trust.Enrolling)
}

// Confirm says that the secret typed since the last reset was right. Its presses
// are learnt, unless a stranger is flagged.
func (g *Guard) Confirm() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tracker.Flush()
	g.collect()
	if !g.trust.Mismatched() {
		g.learnWaiting()
	}
	g.restart()
}

// Reset says that the device may change hands, as when the app leaves the
// screen or a PIN was wrong. Trust ends, and judging starts afresh.
func (g *Guard) Reset() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.restart()
	g.trust.Distrust()
}

// wallClock drops the monotonic reading, which stands still while a phone sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

// expire brings the state up to the present. Presses that were typed while it was
// trusted are still learnt.
func (g *Guard) expire() {
	state := g.trust.At(wallClock(), decide.Tuning.Fresh)
	if g.trust.State.Learns() && !state.Learns() {
		g.flush()
	}
	g.trust.State = state
}

// judge renews the result and the state with one more press.
func (g *Guard) judge(press touch.Press) {
	if g.trust.Mismatched() {
		g.result.Verdict = touch.Mismatch
		return
	}
	g.result = g.window.Add(press)
	if g.relearning == 0 || g.result.Verdict == touch.Match && g.result.Presses == window {
		g.trust.Enrolled()
	}
	switch {
	case g.trust.State == trust.Enrolling:
		g.relearning--
		g.result = touch.Result{Verdict: touch.Learning}
	case g.result.Verdict == touch.Match:
		g.trust.Match(wallClock())
	case g.result.Verdict == touch.Mismatch:
		g.trust.Flag(decide.DifferentPerson)
		g.waiting = g.waiting[:0]
	}
}

// collect queues the presses that can no longer be corrected, and learns each
// trusted one that a whole window has followed.
func (g *Guard) collect() {
	for press, ok := g.tracker.Settled(); ok; press, ok = g.tracker.Settled() {
		if press.Key == "" {
			press = press.WithoutKey()
		} else if !g.trust.State.Learns() {
			continue
		}
		if len(g.waiting) == window {
			if g.trust.State.Learns() {
				g.model.Learn(g.waiting[0])
			}
			g.waiting = slices.Delete(g.waiting, 0, 1)
		}
		g.waiting = append(g.waiting, press)
	}
}

// flush empties the queue. It learns trusted presses, unless their score favours a stranger.
func (g *Guard) flush() {
	g.tracker.Flush()
	g.collect()
	if g.trust.State.Learns() && g.result.Score >= 0 {
		g.learnWaiting()
	}
	g.waiting = g.waiting[:0]
}

// restart makes later verdicts leave out the presses so far.
func (g *Guard) restart() {
	g.flush()
	g.result = touch.Result{}
	g.window.Reset()
}

func (g *Guard) learnWaiting() {
	for _, press := range g.waiting {
		g.model.Learn(press)
	}
	g.waiting = g.waiting[:0]
}

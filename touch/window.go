package touch

import (
	"math"

	"github.com/tactus-auth/tactus/internal/decide"
)

// A Verdict is the answer to whether presses are the owner's.
type Verdict string

// The five verdicts.
const (
	Match        Verdict = "match"
	Uncertain    Verdict = "uncertain"
	Mismatch     Verdict = "mismatch"
	Insufficient Verdict = "insufficient" // too few usable presses
	Learning     Verdict = "learning"     // too thin a model
)

const (
	// MinPresses is the fewest presses that can be judged: those of a short PIN.
	MinPresses = 4
	// MinProfile is the fewest presses that a model must learn before it judges.
	MinProfile = 200
	// DefaultWindow is the usual number of presses judged together.
	DefaultWindow = 15
	// MaxWindow is the most that a [Window] holds.
	MaxWindow = 100
)

// A Result is the judgement of some presses.
type Result struct {
	Verdict Verdict
	// Score is the natural log of how much likelier the presses are from the
	// owner than from a stranger. It is zero for Insufficient and Learning.
	// The thresholds of the verdicts are those of the service.
	Score float64
	// Presses is how many were usable.
	Presses int
}

// A Window judges the latest presses against a model, which may go on learning.
type Window struct {
	model *Model
	ring  []evidence
	next  int
	total evidence
}

// NewWindow returns an empty window of the given size, which is kept within
// [MinPresses] and [MaxWindow]. Zero means [DefaultWindow].
func (m *Model) NewWindow(size int) *Window {
	if size == 0 {
		size = DefaultWindow
	}
	return &Window{model: m, ring: make([]evidence, min(max(size, MinPresses), MaxWindow))}
}

// Add slides the window on by a press and judges it. The model learns nothing.
func (w *Window) Add(p Press) Result {
	w.push(&p)
	return w.Result()
}

func (w *Window) push(p *Press) {
	var e expectation
	w.model.expect(p, &e)
	oldest := &w.ring[w.next]
	w.total.add(oldest, -1)
	w.model.weigh(&e, &w.total, oldest)
	w.total.add(oldest, 1)
	w.next = (w.next + 1) % len(w.ring)
}

// Result judges the presses now in the window.
func (w *Window) Result() Result { return w.model.result(&w.total) }

// Reset empties the window, as when the device may have changed hands.
func (w *Window) Reset() {
	clear(w.ring)
	w.next, w.total = 0, evidence{}
}

// Judge judges any number of presses as the typing of one person at one sitting.
func (m *Model) Judge(presses []Press) Result {
	total := m.gather(presses)
	return m.result(&total)
}

func (m *Model) gather(presses []Press) (total evidence) {
	var e expectation
	var one evidence
	for i := range presses {
		m.expect(&presses[i], &e)
		m.weigh(&e, &total, &one)
		total.add(&one, 1)
	}
	return total
}

func (m *Model) result(e *evidence) Result {
	r := Result{Presses: int(e.presses)}
	switch {
	case m.presses < MinProfile:
		r.Verdict = Learning
	case r.Presses < MinPresses:
		r.Verdict = Insufficient
	default:
		// A saved population may have covariances that no people have, which overflow.
		if score := m.population.calibration[e.kind()].score(m.terms(e)); known(score) && !math.IsInf(score, 0) {
			r.Score = m.population.discount(score, e.kind())
		}
		r.Verdict = Verdict(decide.Classify(r.Score))
	}
	return r
}

package tactus

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
)

// Authorship says which stretches of some typing an account's owner typed. It cannot
// say who composed the text. Positions count keystrokes, and times seconds, from the start.
type Authorship struct {
	Account    string    `json:"account"`
	Keystrokes int       `json:"keystrokes"`
	OtherShare float64   `json:"other_share"` // of the keystrokes, in stretches that mismatch
	Stretches  []Stretch `json:"stretches"`   // in order, and covering every keystroke

	// Reasons say what kept any part from matching, other than its scores.
	Reasons []Reason `json:"reasons"`

	Pastes []Paste `json:"pastes"` // oldest first, where they were recorded

	// Progress has a point for about every 25 keystrokes.
	Progress []Progress `json:"progress"`
}

// A Stretch is the keystrokes from one position up to, but not including, another.
type Stretch struct {
	From    int     `json:"from"`
	To      int     `json:"to"`
	Verdict Verdict `json:"verdict" enum:"match,uncertain,mismatch"`
	Score   float64 `json:"score"` // the mean of its windows'
	Start   float64 `json:"start_s"`
	End     float64 `json:"end_s"`
}

// Progress is how far the typing had come at some time.
type Progress struct {
	Keystrokes int      `json:"keystrokes"`
	Seconds    float64  `json:"at_s"`
	Score      *float64 `json:"score,omitempty"` // of the keystrokes since the last point, or nil if they were not judged
}

// A Paste is text that arrived without typing, after some keystrokes.
type Paste struct {
	After      int     `json:"after"`
	Seconds    float64 `json:"at_s"`
	Characters int     `json:"characters"`
}

// A TypingWindow is what a session keeps of a window of keystrokes, for its authorship.
type TypingWindow struct {
	From   int     `json:"from"`
	To     int     `json:"to"`
	Score  float64 `json:"score"`
	Person float64 `json:"person"`
	Slow   float64 `json:"slow_share"` // of keystrokes that came over 250 ms after the last
}

func newTypingWindow(w authorship.Window) *TypingWindow {
	if !w.Compared {
		return nil
	}
	return &TypingWindow{w.From, w.To, w.Score, w.Person, w.Slow}
}

func newAuthorship(f account.Authorship) Authorship {
	a := Authorship{Account: f.Account, Keystrokes: f.Keystrokes, OtherShare: f.OtherShare(), Reasons: newReasons(f.Reasons)}
	a.Stretches = convert(f.Stretches, func(s authorship.Stretch) Stretch {
		return Stretch{s.From, s.To, Verdict(s.Verdict), s.Score, s.Start, s.End}
	})
	a.Pastes = convert(f.Pastes, func(p account.Paste) Paste { return Paste(p) })
	a.Progress = convert(f.Steps, func(s authorship.Step) Progress {
		if !s.Compared {
			return Progress{s.To, s.Seconds, nil}
		}
		return Progress{s.To, s.Seconds, &s.Score}
	})
	return a
}

// Authorship finds who typed which part of a sample's typing. Like [Engine.Verify] it
// learns and remembers nothing, so it must not decide who gets into an account.
func (e *Engine) Authorship(ctx context.Context, s Sample) (Authorship, error) {
	if err := checkTyping(s.Typing); err != nil {
		return Authorship{}, err
	}
	for _, p := range s.Pastes {
		if err := p.Check(); err != nil {
			return Authorship{}, invalid("%w", err)
		} else if p.After < 0 || p.After > s.Typing.Len() {
			return Authorship{}, invalid("a paste comes after %d keystrokes, and there are %d", p.After, s.Typing.Len())
		}
	}
	found, err := e.accounts.Authorship(ctx, s.Account, s.Typing, s.Pastes)
	return newAuthorship(found), err
}

// SessionAuthorship is [Engine.Authorship] for a session that is live or in the history.
// Its typing was judged as it came, by the profile of that time.
func (e *Engine) SessionAuthorship(ctx context.Context, id string) (Authorship, error) {
	found, err := e.accounts.SessionAuthorship(ctx, id)
	return newAuthorship(found), err
}

// Package history describes what is kept of a session after its input is gone: its
// events, its windows' verdicts and a summary. These hold scores and reasons, and no
// timings.
package history

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
)

// A Type says what happened.
type Type string

// The types. Package tactus documents each.
const (
	Start   Type = "start"
	Verdict Type = "verdict"
	Check   Type = "check"
	Confirm Type = "confirm"
	Reject  Type = "reject"
	End     Type = "end"
	Fraud   Type = "fraud"
	Paste   Type = "paste"
)

// Types lists them all. Their positions are stored.
var Types = []Type{Start, Verdict, Check, Confirm, Reject, End, Fraud, Paste}

// Actions lists what a check can recommend. Their positions are stored.
var Actions = []string{"allow", "challenge", "deny"}

// The ways in which a session ends.
const (
	EndedBySite  = "site"
	EndedByAdmin = "admin"
	Expired      = "expired"
	Displaced    = "displaced" // by a newer one, on an account that had too many
)

// An Event is one thing that happened in a session, with the session's state just after it.
type Event struct {
	Type Type
	Time time.Time
	decide.Result

	Action   string // as recommended
	Observed bool   // whether the site was told to allow, whatever the action

	Visitor int    // whose state this is
	Browser string // "known", "new" or "none"

	// Evidence is when the owner was last known to be there, or zero. Vouched says that
	// this was a trusted start or a confirm, and not a match.
	Evidence         time.Time
	Vouched          bool
	Trusted, Flagged bool

	Level, Proof string  // of a check; the proof is "good", "bad" or "none"
	Support      float64 // the highest threshold at which a check would have allowed
	Label        string
	Context      map[string]string

	Cause string // of an end
	Actor string // who ended the session as an admin, or marked it as fraud

	Characters int // of a paste
}

// A Window is a visitor's verdict at the end of one window of their input. Each of its
// parts is the score of that channel's latest short window alone, so the parts go on
// following the input while a mismatch stands.
type Window struct {
	Time    time.Time
	Visitor int
	decide.Result

	// Typing is zero unless the window is of keystrokes. Its Seconds are not kept.
	Typing authorship.Window
}

// Events are searched by tags, which have a byte each for the type, the verdict and the action.

// WindowsTag is the only tag of a stored run of windows, which is kept among the events.
const WindowsTag = 1 << 24

// TypeTags returns the tags of some types.
func TypeTags(types ...Type) int64 { return bits(Types, types) }

// VerdictTags returns the tags of some verdicts.
func VerdictTags(verdicts ...decide.Verdict) int64 { return bits(decide.Verdicts, verdicts) << 8 }

// ActionTags returns the tags of some actions.
func ActionTags(actions ...string) int64 { return bits(Actions, actions) << 16 }

// Tags returns the event's.
func (e Event) Tags() int64 { return TypeTags(e.Type) | VerdictTags(e.Verdict) | ActionTags(e.Action) }

// bits sets the bit of each item's position in a list.
func bits[T comparable](list, items []T) (set int64) {
	for _, item := range items {
		if i := slices.Index(list, item); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

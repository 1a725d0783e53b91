package history

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
)

// A Mark is something that has been true of a session at some time. Sessions are counted
// and listed by their marks. The names are stored, as those of the daily counts.
type Mark string

// The marks, besides those that [ChallengedFor] returns and the [Alarms].
const (
	NeedsLook  Mark = "needs_look" // it has one of the alarms
	Live       Mark = "live"       // the only mark that is ever taken away
	Started    Mark = "started"
	Trusted    Mark = "trusted" // at its start
	Untrusted  Mark = "untrusted"
	Challenged Mark = "challenged" // a check has recommended anything but to allow
	Confirmed  Mark = "confirmed"
)

// The alarms.
const (
	Mismatched Mark = "mismatch"
	Replayed        = Mark(decide.Replay)
	Automated       = Mark(decide.Automation)
	LockedOut       = Mark(decide.TooManyAttempts)
	Rejected        = Mark(decide.Rejected)
	Fraudulent Mark = "fraud"
)

// Alarms are the marks that make a session need a look.
var Alarms = []Mark{Mismatched, Replayed, Automated, LockedOut, Rejected, Fraudulent}

// OtherCause is that of a challenge whose reasons include none of the others, as when a
// match is too old or too weak for the check's level.
const OtherCause decide.Reason = "other"

// Causes are the reasons under which a session's first challenge is counted. Their
// positions are stored, and there is room for 39.
var Causes = []decide.Reason{
	OtherCause, decide.NoTyping, decide.TooFewKeystrokes, decide.TimerTooCoarse, decide.ThinProfile, decide.DifferentPerson,
	decide.NewDevice, decide.NewInputMode, decide.WeakEvidence, decide.TooShortToMatch, decide.Replay, decide.Automation,
	decide.TooManyAttempts, decide.Rejected, decide.Relearning, decide.StaleEvidence, decide.NewBrowser, decide.BadProof, decide.Forced,
}

// ChallengedFor returns the mark of the sessions that were first challenged for a cause.
func ChallengedFor(cause decide.Reason) Mark { return Challenged + "_" + Mark(cause) }

// Marks is a set of them. The store knows its two lowest bits, and takes its cause for a class.
type Marks int64

// marks has each mark at the position of its bit, which is stored.
var marks = func() []Mark {
	const firstCause = 24
	all := make([]Mark, firstCause)
	copy(all, []Mark{NeedsLook, Live, Started, Trusted, Untrusted, Challenged, Confirmed, Mismatched, Replayed, Automated, LockedOut, Rejected, Fraudulent})
	for _, cause := range Causes {
		all = append(all, ChallengedFor(cause))
	}
	return all
}()

// AllMarks has every mark.
var AllMarks = SetOf(marks...)

// SetOf returns the set of some marks, less any that are unknown.
func SetOf(some ...Mark) Marks {
	return Marks(bits(marks, slices.DeleteFunc(slices.Clone(some), func(m Mark) bool { return m == "" })))
}

// Has reports whether the set has a mark.
func (set Marks) Has(m Mark) bool { return set&SetOf(m) != 0 }

// List returns the set's marks.
func (set Marks) List() (list []Mark) {
	for bit, m := range marks {
		if set&(1<<bit) != 0 {
			list = append(list, m)
		}
	}
	return list
}

// Notes are what a live session keeps for its summary.
type Notes struct {
	Marks   Marks
	Alarmed time.Time // when it first needed a look
	Tried   string    // the label of the latest check that was not allowed
	Learnt  []Span    // what the profile has kept of it for good
}

// A Span is a stretch of all the input that one of a profile's devices was ever given.
// An empty one stands for input that was learnt from a match.
type Span struct {
	Device int
	From   int
	To     int
}

// MadeDevice reports whether the span is the device's first input.
func (s Span) MadeDevice() bool { return s.From == 0 && s.To > 0 }

var (
	alarms     = SetOf(Alarms...)
	needsLook  = SetOf(NeedsLook)
	challenged = SetOf(Challenged)
)

// AlarmsOf returns the alarms that a result raises.
func AlarmsOf(r decide.Result) (set Marks) {
	if r.Verdict == decide.Mismatch {
		set = SetOf(Mismatched)
	}
	for _, reason := range r.Reasons {
		set |= SetOf(Mark(reason)) & alarms
	}
	return set
}

// Note takes in an event, and reports whether that changed the notes.
func (n *Notes) Note(e Event) (changed bool) {
	marks, tried := n.Marks|AlarmsOf(e.Result), n.Tried
	switch e.Type {
	case Start:
		if marks |= SetOf(Live, Started); e.Vouched {
			marks |= SetOf(Trusted)
		} else {
			marks |= SetOf(Untrusted)
		}
	case Check:
		if e.Action != "allow" && marks&challenged == 0 {
			marks |= challenged | SetOf(ChallengedFor(causeOf(e.Result)))
		}
		if e.Action != "allow" && e.Label != "" {
			tried = e.Label
		}
	case Confirm:
		marks |= SetOf(Confirmed)
	case End:
		marks &^= SetOf(Live)
	case Fraud:
		marks |= SetOf(Fraudulent)
	}
	if marks&alarms != 0 && marks&needsLook == 0 {
		marks, n.Alarmed = marks|needsLook, e.Time
	}
	changed = marks != n.Marks || tried != n.Tried
	n.Marks, n.Tried = marks, tried
	return changed
}

func causeOf(r decide.Result) decide.Reason {
	for _, reason := range r.Reasons {
		if slices.Contains(Causes, reason) {
			return reason
		}
	}
	return OtherCause
}

// A Summary stands for a whole session in a list.
type Summary struct {
	Notes
	ID             string
	Started, Ended time.Time
	Last           time.Time // of its last event, once it has ended

	// These are as of the last change to the notes. The verdict is the latest that input
	// led to, which does not go stale.
	Verdict    decide.Verdict
	Keystrokes int
	Browser    string
}

package console

import (
	"cmp"
	"strings"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
)

// A markGroup is a figure of the overview, and the reasons by which it is split.
type markGroup struct {
	Mark  history.Mark
	Parts []history.Mark
}

var markGroups = func() []markGroup {
	var causes []history.Mark
	for _, cause := range append(history.Causes[1:len(history.Causes):len(history.Causes)], history.OtherCause) {
		causes = append(causes, history.ChallengedFor(cause))
	}
	return []markGroup{
		{history.NeedsLook, history.Alarms},
		{history.Challenged, causes},
		{history.Confirmed, nil},
		{history.Started, []history.Mark{history.Trusted, history.Untrusted}},
	}
}()

var markWords = map[history.Mark]string{
	history.NeedsLook:  "Need a look",
	history.Challenged: "Challenged",
	history.Confirmed:  "Passed a second factor",
	history.Started:    "All sessions",
	history.Trusted:    "Started as trusted",
	history.Untrusted:  "Started as untrusted",
	history.Mismatched: "Mismatch",
	history.Fraudulent: "Marked as fraud",
}

// causeWords also name the alarms that are reasons.
var causeWords = map[decide.Reason]string{
	decide.NoTyping:         "No input",
	decide.TooFewKeystrokes: "Too little input",
	decide.TimerTooCoarse:   "Coarse timer",
	decide.ThinProfile:      "Thin profile",
	decide.DifferentPerson:  "Unlike the owner",
	decide.NewDevice:        "New device",
	decide.NewInputMode:     "New kind of input",
	decide.WeakEvidence:     "Weak evidence",
	decide.TooShortToMatch:  "Too short to match",
	decide.Replay:           "Replay",
	decide.Automation:       "Automation",
	decide.TooManyAttempts:  "Too many attempts",
	decide.Rejected:         "Failed a second factor",
	decide.Relearning:       "Relearning",
	decide.StaleEvidence:    "Stale evidence",
	decide.NewBrowser:       "New browser",
	decide.BadProof:         "Bad proof",
	decide.Forced:           "Forced by a test",
	history.OtherCause:      "Not enough for the level",
}

const causePrefix = string(history.Challenged) + "_"

// nameOfMark names a mark within its group.
func nameOfMark(m history.Mark) string {
	return cmp.Or(markWords[m], causeWords[decide.Reason(strings.TrimPrefix(string(m), causePrefix))], string(m))
}

// fullNameOfMark names a mark where its group does not show.
func fullNameOfMark(m history.Mark) string {
	if strings.HasPrefix(string(m), causePrefix) {
		return "Challenged: " + strings.ToLower(nameOfMark(m))
	}
	return nameOfMark(m)
}

// A shownMark is one that a list shows beside a session.
type shownMark struct {
	Text  string
	Alarm bool
}

// shownMarks returns a session's alarms, or if it has none, why it was challenged.
func shownMarks(set history.Marks) (shown []shownMark) {
	for _, m := range (set & history.SetOf(history.Alarms...)).List() {
		shown = append(shown, shownMark{nameOfMark(m), true})
	}
	for _, m := range set.List() {
		if strings.HasPrefix(string(m), causePrefix) && !set.Has(history.NeedsLook) {
			shown = append(shown, shownMark{Text: fullNameOfMark(m)})
		}
	}
	if set.Has(history.Confirmed) {
		shown = append(shown, shownMark{Text: nameOfMark(history.Confirmed)})
	}
	return shown
}

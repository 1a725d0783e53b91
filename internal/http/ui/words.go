package ui

import (
	"cmp"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/decide"
)

var verdicts = map[tactus.Verdict]string{
	tactus.Match:        "Match",
	tactus.Uncertain:    "Uncertain",
	tactus.Mismatch:     "Mismatch",
	tactus.Insufficient: "No evidence",
	tactus.Learning:     "Learning",
}

var actions = map[tactus.Action]string{
	tactus.Allow:     "Allow",
	tactus.Challenge: "Ask for a second factor",
	tactus.Deny:      "Deny",
}

var reasons = map[tactus.Reason]string{
	tactus.NoTyping:         "Nothing has been typed yet.",
	tactus.TooFewKeystrokes: "There is too little typing to judge.",
	tactus.TimerTooCoarse:   "The browser's timer is too coarse to show anyone's rhythm.",
	tactus.ThinProfile:      "The profile has too little typing to compare with.",
	tactus.DifferentPerson:  "The rhythm is unlike the owner's.",
	tactus.DifferentDevice:  "The keyboard or computer is not one of the owner's.",
	tactus.NewDevice:        "It may be the owner, on a keyboard or computer that the profile does not know.",
	tactus.NewInputMode:     "The profile has no typing of this kind, such as from a phone's keyboard.",
	tactus.WeakEvidence:     "The evidence does not point clearly either way.",
	tactus.TooShortToMatch:  "There is too little typing for a match, which takes 50 keystrokes.",
	tactus.NoHoldTimes:      "This keyboard does not say how long keys are held, so only the gaps were judged.",
	tactus.CoarseTimer:      "The browser's timer is too coarse to show the device, so only the person was judged.",
	tactus.TouchKeyboard:    "It was typed on a drawn keyboard, so the touches were judged, and not the device.",
	tactus.Replay:           "This typing was seen before, so it is a recording.",
	tactus.Automation:       "A program is typing, or controls the browser.",
	tactus.TooManyAttempts:  "Five attempts in a row have failed, so nothing matches until the owner passes a second factor.",
	tactus.Rejected:         "The visitor failed a second factor.",
	tactus.Relearning:       "The visitor passed a second factor, and the profile is learning how they type now.",
	tactus.StaleEvidence:    "The last match or second factor is too old to count.",
	tactus.NewBrowser:       "The account has never passed a second factor on this browser.",
	tactus.BadProof:         "The request had no good proof of which browser it came from.",
	tactus.Forced:           "A test set this verdict.",
}

// VerdictWords names a verdict.
func VerdictWords(v tactus.Verdict) string { return cmp.Or(verdicts[v], string(v)) }

// ActionWords says what a site is to do.
func ActionWords(a tactus.Action) string { return cmp.Or(actions[a], string(a)) }

// ReasonWords explains a reason in a sentence.
func ReasonWords(r tactus.Reason) string { return cmp.Or(reasons[r], string(r)) }

// explain is ReasonWords for a reason that is shown beside its scores, and must agree with them.
func explain(r tactus.Reason, score float64, person tactus.Finding) string {
	switch alone := decide.Classify(score); {
	case r == tactus.DifferentPerson && person.Verdict != tactus.Mismatch:
		return "The input is unlike the owner's on their own devices, though the rhythm alone does not show another person."
	case r == tactus.WeakEvidence && alone == decide.Match:
		return "The latest input is like the owner's, but the session's evidence does not yet add up to a match."
	case r == tactus.WeakEvidence && alone == decide.Mismatch:
		return "The latest input is unlike the owner's, but not yet enough so for a mismatch."
	}
	return ReasonWords(r)
}

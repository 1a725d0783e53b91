// Package decide turns the evidence of any number of channels into a verdict,
// for one sample or along a session. It is pure functions, and knows nothing of
// where evidence comes from.
package decide

import "slices"

// A Verdict is the answer to whether input is the owner's.
type Verdict string

// The five verdicts.
const (
	Match        Verdict = "match"
	Uncertain    Verdict = "uncertain"
	Mismatch     Verdict = "mismatch"
	Insufficient Verdict = "insufficient" // too little usable input
	Learning     Verdict = "learning"     // too thin a profile
)

// Verdicts lists every verdict. Their positions are stored.
var Verdicts = []Verdict{Match, Uncertain, Mismatch, Insufficient, Learning}

// A Reason is a stable code that explains a verdict. Package tactus documents each.
type Reason string

// The reasons that a result can give.
const (
	NoTyping         Reason = "no_typing"
	TooFewKeystrokes Reason = "too_few_keystrokes"
	TimerTooCoarse   Reason = "timer_too_coarse"
	ThinProfile      Reason = "thin_profile"
	DifferentPerson  Reason = "different_person"
	DifferentDevice  Reason = "different_device"
	NewDevice        Reason = "new_device"
	NewInputMode     Reason = "new_input_mode"
	WeakEvidence     Reason = "weak_evidence"
	TooShortToMatch  Reason = "too_short_to_match"
	NoHoldTimes      Reason = "no_hold_times"
	CoarseTimer      Reason = "coarse_timer"
	TouchKeyboard    Reason = "touch_keyboard"

	// These arise only in sessions, and in samples that came over a network.
	Replay          Reason = "replay"
	Automation      Reason = "automation"
	TooManyAttempts Reason = "too_many_attempts"
	Rejected        Reason = "rejected"
	Relearning      Reason = "relearning"
	StaleEvidence   Reason = "stale_evidence"
	NewBrowser      Reason = "new_browser"
	BadProof        Reason = "bad_proof"
	Forced          Reason = "forced"
)

// A Result is the judgement of some input. A score is the natural log of a
// likelihood ratio: above zero favours the owner. The JSON names are those of
// the first release's stored sessions.
type Result struct {
	Verdict    Verdict  `json:"verdict"`
	Score      float64  `json:"score"`
	Keystrokes int      `json:"keystrokes,omitzero"` // left for the caller to count
	Person     Finding  `json:"person"`
	Device     Finding  `json:"device"`
	Reasons    []Reason `json:"reasons,omitempty"`
	Parts      []Part   `json:"parts,omitempty"`
}

// A Finding is the verdict on the person or on the device, with its score.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
}

// A Part is what one channel contributed to a result.
type Part struct {
	Channel string  `json:"channel"`
	Score   float64 `json:"score"` // had it been the only one
	Count   int     `json:"count"`
}

// Abstain returns a result that rests on no comparison.
func Abstain(verdict Verdict, reasons ...Reason) Result {
	none := Finding{Verdict: verdict}
	return Result{Verdict: verdict, Person: none, Device: none, Reasons: reasons}
}

// Has reports whether r gives a reason.
func (r Result) Has(reason Reason) bool { return slices.Contains(r.Reasons, reason) }

// IsAttempt reports whether r counts toward the limit on failed attempts: the
// input was compared with the profile, and there was enough of it to tell.
func (r Result) IsAttempt() bool { return len(r.Parts) > 0 && !r.Has(TooShortToMatch) }

// Overrule returns r for input that must not match, if there is any reason for
// that. A mismatch stands. Any other result loses its scores, which would show a
// forger how close they came.
func (r Result) Overrule(reasons ...Reason) Result {
	if len(reasons) > 0 && r.Verdict != Mismatch {
		keystrokes := r.Keystrokes
		r = Abstain(Uncertain)
		r.Keystrokes = keystrokes
	}
	r.Reasons = slices.Concat(reasons, r.Reasons)
	return r
}

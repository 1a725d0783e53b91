package tactus

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/model"
)

// A Result is the judgement of some input. A score is the natural log of a
// likelihood ratio: above zero favours the owner.
type Result struct {
	Account    string   `json:"account,omitempty"`
	Verdict    Verdict  `json:"verdict"`
	Score      float64  `json:"score"` // of all the channels together
	Keystrokes int      `json:"keystrokes"`
	Person     Finding  `json:"person"` // is it the owner, on whatever device?
	Device     Finding  `json:"device"` // is it one of the owner's devices, whoever uses it?
	Reasons    []Reason `json:"reasons"`

	// Browser is "known" to the account, "new", or "none" where there is no key.
	Browser string `json:"browser,omitempty" enum:"known,new,none"`

	// Evidence has a part for each channel that had something to judge, under its
	// name: "typing", "touch", "entry" or "pointer".
	Evidence map[string]Evidence `json:"evidence"`
}

// A Finding is the verdict on the person or on the device, with its score.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
}

// Evidence is one channel's part of a result.
type Evidence struct {
	Score float64 `json:"score"` // had it been the only channel
	Count int     `json:"count"` // of its keystrokes, presses, entries or events, in the whole sample or session
}

// A Verdict is the answer to whether input is the owner's.
type Verdict string

// The five verdicts. Only Match vouches for anyone.
const (
	Match        Verdict = "match"        // the owner, on a known device
	Uncertain    Verdict = "uncertain"    // the evidence is weak, or the device is new
	Mismatch     Verdict = "mismatch"     // someone else
	Insufficient Verdict = "insufficient" // too little usable input
	Learning     Verdict = "learning"     // too thin a profile
)

// A Reason is a stable code that explains a verdict.
type Reason string

// The reasons that a result can give.
const (
	NoTyping         Reason = "no_typing"          // there is no input
	TooFewKeystrokes Reason = "too_few_keystrokes" // there is too little to judge
	TimerTooCoarse   Reason = "timer_too_coarse"   // the timer hides the person
	ThinProfile      Reason = "thin_profile"       // no device of the profile has MinProfile keystrokes
	DifferentPerson  Reason = "different_person"   // the input is unlike the owner's
	DifferentDevice  Reason = "different_device"   // and the device is not theirs either
	NewDevice        Reason = "new_device"         // it may be the owner, on an unknown device
	NewInputMode     Reason = "new_input_mode"     // the profile has no typing with such holds, timer and touches
	WeakEvidence     Reason = "weak_evidence"      // the score is between the thresholds
	TooShortToMatch  Reason = "too_short_to_match" // there are fewer than MinMatch keystrokes
	NoHoldTimes      Reason = "no_hold_times"      // it was judged without hold times
	CoarseTimer      Reason = "coarse_timer"       // the timer hides the device
	TouchKeyboard    Reason = "touch_keyboard"     // it was judged by its touches, which show no device
	Replay           Reason = "replay"             // the input was seen before
	Automation       Reason = "automation"         // a machine made it
	TooManyAttempts  Reason = "too_many_attempts"  // five attempts in a row have failed on the account
	Rejected         Reason = "rejected"           // the session failed a challenge
	Relearning       Reason = "relearning"         // the profile is learning from a confirmed visitor who read as different
	StaleEvidence    Reason = "stale_evidence"     // the match or the confirm is too old
	NewBrowser       Reason = "new_browser"        // the account has never been vouched for on this browser
	BadProof         Reason = "bad_proof"          // the proof is missing, used, stale or another session's
	Forced           Reason = "forced"             // a test set the verdict
)

// The fewest keystrokes that can be judged, that can match, and that can be judged against.
const (
	MinKeystrokes = model.MinKeystrokes
	MinMatch      = keystrokes.MinMatch
	MinProfile    = model.MinProfile
)

func newResult(account string, r decide.Result) Result {
	evidence := make(map[string]Evidence, len(r.Parts))
	for _, part := range r.Parts {
		evidence[part.Channel] = Evidence{part.Score, part.Count}
	}
	return Result{
		Account: account, Verdict: Verdict(r.Verdict), Score: r.Score, Keystrokes: r.Keystrokes,
		Person:  Finding{Verdict(r.Person.Verdict), r.Person.Score},
		Device:  Finding{Verdict(r.Device.Verdict), r.Device.Score},
		Reasons: newReasons(r.Reasons), Browser: "none", Evidence: evidence,
	}
}

func newReasons(reasons []decide.Reason) []Reason {
	return convert(reasons, func(r decide.Reason) Reason { return Reason(r) })
}

package decide

import "slices"

// A Verdict is the answer to whether typing is the owner's.
type Verdict string

// The five verdicts.
const (
	Match        Verdict = "match"
	Uncertain    Verdict = "uncertain"
	Mismatch     Verdict = "mismatch"
	Insufficient Verdict = "insufficient" // too little usable typing
	Learning     Verdict = "learning"     // too thin a profile
)

// A Reason is a stable code that explains a verdict.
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
	NoHoldTimes      Reason = "no_hold_times"
	CoarseTimer      Reason = "coarse_timer"
	TouchKeyboard    Reason = "touch_keyboard"

	// These arise only in sessions, and in typing that came over a network.
	Replay          Reason = "replay"
	Automation      Reason = "automation"
	Rejected        Reason = "rejected"
	Relearning      Reason = "relearning"
	StaleEvidence   Reason = "stale_evidence"
	TooManyAttempts Reason = "too_many_attempts"
	Forced          Reason = "forced"
)

// The least typing that can be judged, and that can be judged against.
const (
	MinKeystrokes = 20
	MinProfile    = 200
)

// Thresholds and priors, all as natural logs of odds.
const (
	matchScore    = 2.3
	mismatchScore = -3.4

	// Many devices have no clock that sets them apart, so even the right one can
	// score little above zero; a wrong one usually scores far below it.
	deviceMatchScore    = 0.0
	deviceMismatchScore = -2.0

	newDeviceOdds = -3.0
)

// A Finding is the verdict on the person or on the device, with its score.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
}

// A Result is the judgement of one piece of typing. A score is the natural log
// of a likelihood ratio: above zero favours the owner.
type Result struct {
	Account    string   `json:"account,omitempty"`
	Verdict    Verdict  `json:"verdict"`
	Score      float64  `json:"score"`
	Keystrokes int      `json:"keystrokes"`
	Person     Finding  `json:"person"`
	Device     Finding  `json:"device"`
	Reasons    []Reason `json:"reasons"`

	evidence Evidence
}

// Abstain returns a result that rests on no comparison.
func Abstain(verdict Verdict, reason Reason, keystrokes int) Result {
	none := Finding{Verdict: verdict}
	return Result{Verdict: verdict, Keystrokes: keystrokes, Person: none, Device: none, Reasons: []Reason{reason}}
}

// Judge returns the result of comparing a probe with a profile, given the mode
// of each. A page can lie about its mode, so unlike modes never match.
func (c Calibration) Judge(comparison Comparison, profile, probe Mode) Result {
	mode, ok := profile.Common(probe)
	if !ok {
		return Abstain(Uncertain, NewInputMode, comparison.Probe)
	}
	e := c[mode].Weigh(comparison)
	r := Result{
		Score:      e.Owner(newDeviceOdds),
		Keystrokes: comparison.Probe,
		Person:     find(e.Person(), matchScore, mismatchScore),
		Device:     find(e.Device(), deviceMatchScore, deviceMismatchScore),
		Reasons:    []Reason{},
		evidence:   e,
	}
	if !mode.ShowsDevice() {
		r.Device = Finding{Verdict: Insufficient}
	}

	r.Verdict = find(r.Score, matchScore, mismatchScore).Verdict
	switch {
	case r.Verdict == Mismatch:
		r.Reasons = r.mismatchReasons()
	case profile != probe:
		r.Verdict, r.Reasons = Uncertain, append(r.Reasons, NewInputMode)
	case r.Device.Verdict == Mismatch:
		r.Verdict, r.Reasons = Uncertain, append(r.Reasons, NewDevice)
	case r.Verdict == Uncertain:
		r.Reasons = append(r.Reasons, WeakEvidence)
	}
	if !mode.HasHolds() {
		r.Reasons = append(r.Reasons, NoHoldTimes)
	}
	if !mode.ShowsDevice() {
		r.Reasons = append(r.Reasons, CoarseTimer)
	}
	return r
}

func (r Result) has(reason Reason) bool { return slices.Contains(r.Reasons, reason) }

// AgainstCrowd scores the owner in r against strangers on devices of their own,
// which is the question when searching among accounts. It reports whether r
// rests on a comparison at all.
func AgainstCrowd(r Result) (score float64, compared bool) {
	return max(0, r.evidence.NewDevice+newDeviceOdds) - r.evidence.Outsider, r.evidence != Evidence{}
}

func (r Result) mismatchReasons() []Reason {
	if r.Device.Verdict == Mismatch {
		return []Reason{DifferentPerson, DifferentDevice}
	}
	return []Reason{DifferentPerson}
}

func find(score, match, mismatch float64) Finding {
	switch {
	case score >= match:
		return Finding{Match, score}
	case score <= mismatch:
		return Finding{Mismatch, score}
	}
	return Finding{Uncertain, score}
}

package decide

import "slices"

// Windows say where a channel's live input is judged, in events. The positions
// are fixed, so how the input was batched changes nothing. A window holds only
// the latest events, so an hour of the owner cannot hide a stranger's next
// minute. A short one notices most strangers soon, and a long one notices those
// who are much like the owner.
type Windows struct {
	Stride int // between short windows
	Short  int // also the stride between long windows, and a multiple of Stride
	Long   int
}

// At returns the lengths of the windows that end at a multiple of Stride. Long is
// zero where none does.
func (w Windows) At(position int) (short, long int) {
	if position%w.Short == 0 {
		long = min(position, w.Long)
	}
	return min(position, w.Short), long
}

// A Sequence is the sequential test of a live session. The zero value has seen
// nothing.
type Sequence struct {
	// Credit adds up how far each short window has scored above Tuning.MeanScore.
	Credit float64

	// Weak says that the previous window was not for the owner, so the next one
	// cannot match by itself.
	Weak bool

	// OnNewDevice says that the long windows show the owner on a new device.
	OnNewDevice bool
}

// Step takes each channel's latest short and long windows, when one channel has
// a new one, and returns the verdict. The caller makes a mismatch stand.
func (s *Sequence) Step(short, long []Weight) Result {
	if s.alarms(short) {
		return fuse(short, Tuning.AlarmNewDeviceOdds)
	}
	sustained := Fuse(long...)
	if s.OnNewDevice = sustained.Has(NewDevice) && sustained.Person.Verdict == Match; s.alarms(long) {
		return fuse(long, Tuning.AlarmNewDeviceOdds)
	}

	r := Fuse(short...)
	followsWeak := s.Weak
	if len(r.Parts) > 0 {
		s.Weak, s.Credit = Classify(r.Score) != Match, min(s.Credit+r.Score-Tuning.MeanScore, Tuning.MaxCredit)
	}
	switch {
	case r.Verdict == Mismatch && s.OnNewDevice:
		r.Verdict, r.Reasons = Uncertain, []Reason{NewDevice}
	case r.Verdict == Mismatch: // but the profile is too thin to be sure
		r.Verdict, r.Reasons = Uncertain, []Reason{WeakEvidence}
	case sustained.Verdict == Match && r.Has(WeakEvidence) && r.Score > 0:
		r = sustained // The short window is too weak to match alone, but agrees with the long one.
	}
	if r.Verdict == Match && (followsWeak || s.Credit <= 0) {
		r.Verdict, r.Reasons = Uncertain, slices.Concat([]Reason{WeakEvidence}, r.Reasons)
	}
	s.Weak = s.Weak && r.Verdict != Match
	return r
}

// Support returns the highest threshold that the result of the latest step passes. A
// site may accept less than a match, but then too the session's scores must add up.
func (s *Sequence) Support(r Result) float64 {
	switch {
	case r.Verdict == Match:
		return r.Score
	case r.Has(WeakEvidence) && !r.Has(TooShortToMatch):
		return min(r.Score, Tuning.MeanScore+s.Credit, Tuning.Match-0.01)
	}
	return 0
}

// Resume is for input that follows a long silence, after which anyone may be
// there. What counted against the visitor still does.
func (s *Sequence) Resume() { *s = Sequence{Credit: min(s.Credit, 0)} }

func (s *Sequence) alarms(weights []Weight) bool {
	odds, limit := Tuning.AlarmNewDeviceOdds, Tuning.Mismatch
	if s.OnNewDevice {
		odds = 0
	}
	if !slices.ContainsFunc(weights, func(w Weight) bool { return w.Compared() && !w.Thin }) {
		limit = Tuning.ThinMismatch
	}
	sum, compared := Sum(weights)
	return compared && sum.Owner(odds) <= limit
}

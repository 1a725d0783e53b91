package decide

import "slices"

// Fuse returns the verdict of some channels together.
func Fuse(weights ...Weight) Result { return fuse(weights, Tuning.NewDeviceOdds) }

func fuse(weights []Weight, newDeviceOdds float64) Result {
	sum, compared := Sum(weights)
	if !compared {
		return abstention(weights)
	}
	r := Result{
		Score:  sum.Owner(newDeviceOdds),
		Person: Finding{Classify(sum.Person()), sum.Person()},
		Device: Finding{Verdict: Insufficient},
	}
	var notes []Reason
	newMode, tooShort := false, true
	for _, w := range weights {
		// A page can lie about its mode, to be judged on less than the profile holds.
		newMode = newMode || w.Abstained == NewInputMode || slices.Contains(w.Notes, NewInputMode)
		if !w.Compared() {
			continue
		}
		if w.ShowsDevice {
			r.Device = find(sum.Device(), Tuning.DeviceMatch, Tuning.DeviceMismatch)
		}
		r.Parts = append(r.Parts, Part{w.Channel, w.Owner(newDeviceOdds), w.Count})
		tooShort, notes = tooShort && w.TooShort, append(notes, w.Notes...)
	}

	switch r.Verdict = Classify(r.Score); {
	case r.Verdict == Mismatch && r.Device.Verdict == Mismatch:
		r.Reasons = []Reason{DifferentPerson, DifferentDevice}
	case r.Verdict == Mismatch:
		r.Reasons = []Reason{DifferentPerson}
	case newMode:
		r.Verdict, r.Reasons = Uncertain, []Reason{NewInputMode}
	case r.Device.Verdict == Mismatch:
		r.Verdict, r.Reasons = Uncertain, []Reason{NewDevice}
	case r.Verdict == Uncertain:
		r.Reasons = []Reason{WeakEvidence}
	}
	if tooShort && r.Verdict != Mismatch {
		r.Verdict, r.Reasons = Uncertain, append(r.Reasons, TooShortToMatch)
	}
	for _, note := range notes {
		if note != NewInputMode && !r.Has(note) {
			r.Reasons = append(r.Reasons, note)
		}
	}
	return r
}

// abstention gives the reason of the channel that had the most input.
func abstention(weights []Weight) Result {
	most := Weight{Abstained: NoTyping}
	for _, w := range weights {
		if w.Count > most.Count {
			most = w
		}
	}
	switch most.Abstained {
	case ThinProfile:
		return Abstain(Learning, ThinProfile)
	case NewInputMode:
		return Abstain(Uncertain, NewInputMode)
	}
	return Abstain(Insufficient, most.Abstained)
}

package decide

// Evidence holds the log-likelihood of some input in three cases, each relative
// to that in the fourth: the owner on a known device.
//
// Each score sets the likeliest case on one side of a question against the
// likeliest on the other. So the owner has to beat both kinds of stranger, and
// the right device cannot make up for the wrong fingers.
type Evidence struct {
	NewDevice float64 // the owner, on another device
	Insider   float64 // a stranger, on the owner's device
	Outsider  float64 // a stranger, on another device
}

// Person scores the owner, on any device, against a stranger.
func (e Evidence) Person() float64 { return e.Owner(0) }

// Device scores the known device, under any fingers, against another.
func (e Evidence) Device() float64 { return max(0, e.Insider) - max(e.NewDevice, e.Outsider) }

// Owner scores the owner against a stranger, given the log odds, before any
// input, that the owner is on a new device.
func (e Evidence) Owner(newDeviceOdds float64) float64 {
	return max(0, e.NewDevice+newDeviceOdds) - max(e.Insider, e.Outsider)
}

// AgainstCrowd scores the owner against strangers on devices of their own, which
// is the question when searching among accounts.
func (e Evidence) AgainstCrowd() float64 {
	return max(0, e.NewDevice+Tuning.NewDeviceOdds) - e.Outsider
}

// A Weight is what one channel makes of one window of input.
type Weight struct {
	Channel string
	Count   int // of events in the window
	Evidence

	// Abstained, unless empty, is why the window was compared with nothing.
	Abstained Reason

	ShowsDevice bool
	TooShort    bool // to match by itself
	Thin        bool // the profile has barely enough to judge against

	// Notes say how the window was compared. NewInputMode rules out a match.
	Notes []Reason
}

// Compared reports whether w holds evidence. The zero Weight does not.
func (w Weight) Compared() bool { return w.Count > 0 && w.Abstained == "" }

// Sum adds the evidence of independent channels, and reports whether there was any.
func Sum(weights []Weight) (sum Evidence, compared bool) {
	for _, w := range weights {
		if w.Compared() {
			sum, compared = Evidence{sum.NewDevice + w.NewDevice, sum.Insider + w.Insider, sum.Outsider + w.Outsider}, true
		}
	}
	return sum, compared
}

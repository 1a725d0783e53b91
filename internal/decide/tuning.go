package decide

import "time"

// DefaultFresh is Tuning.Fresh as a constant, which package tactus exports.
const DefaultFresh = 15 * time.Minute

// MaxThreshold is the highest score that a level can ask for.
const MaxThreshold = 10.0

// Tuning holds every threshold and prior that decides a verdict or what is
// learnt. Scores and odds are natural logs. The amounts of input that a channel
// needs are its own; see [Windows].
var Tuning = struct {
	// A score of Match or more matches, and one of Mismatch or less mismatches.
	// Mismatch is the further from zero because it interrupts the owner.
	Match, Mismatch float64

	// DeviceMatch and DeviceMismatch are the same for the device's score. Many
	// devices have no clock that sets them apart, so even the right one can score
	// little above zero, while a wrong one usually scores far below it.
	DeviceMatch, DeviceMismatch float64

	// NewDeviceOdds are the odds, before any input, that the owner is on a new
	// device: 1 visit in 20.
	NewDeviceOdds float64

	// AlarmNewDeviceOdds replace them when a session tests for a mismatch: 1 in
	// 90. A short window often takes a new person for a new device, and would
	// otherwise miss them.
	AlarmNewDeviceOdds float64

	// ThinMismatch replaces Mismatch in a session while the profile has barely
	// enough input to judge against, and so errs more often.
	ThinMismatch float64

	// MeanScore is what a session's windows must average before it can match.
	// Without it, a stranger who keeps trying would sooner or later be lucky.
	MeanScore float64

	// MaxCredit bounds how far above MeanScore the windows so far can add up, so
	// that an hour of the owner does not carry the next person.
	MaxCredit float64

	// MovedDevice is the device score of a long window at which a session counts
	// as having moved to another device, and stops learning.
	MovedDevice float64

	// StrongMatch is the score at which input is learnt although nobody has
	// vouched for it. It is also the default threshold of the level high.
	StrongMatch float64

	// MaxFailures is the number of failed attempts in a row after which an account
	// matches nothing. NIST SP 800-63B allows a biometric five.
	MaxFailures int

	// Together is how far apart the windows of two channels can be and still add. It
	// is short, so that the owner's earlier input does not offset the next person's.
	Together time.Duration

	// ProofLasts is how long a proof can take from the page to the site's check.
	ProofLasts time.Duration

	// HighFresh is how long a confirm or a strong match allows at the level high,
	// unless a site sets its own.
	HighFresh time.Duration

	// MaxTimerStep, in milliseconds, is the step from which a timer makes all input
	// look even and alike, so that it can be neither screened nor judged.
	MaxTimerStep float64

	// Fresh is how long trust lasts after a vouch or a match, unless a site sets its
	// own. It is long enough to read a page, and short enough for a desk left unlocked.
	Fresh time.Duration
}{
	Match: 2.3, Mismatch: -3.4,
	DeviceMatch: 0, DeviceMismatch: -2,
	NewDeviceOdds: -3, AlarmNewDeviceOdds: -4.5,
	ThinMismatch: -5,
	MeanScore:    1.5, MaxCredit: 10,
	MovedDevice: -5,
	StrongMatch: 5,
	MaxFailures: 5,
	Together:    2 * time.Minute, ProofLasts: time.Minute, HighFresh: 2 * time.Minute,
	MaxTimerStep: 25,
	Fresh:        DefaultFresh,
}

// Classify returns the verdict that a score for the owner against a stranger gives.
func Classify(score float64) Verdict { return find(score, Tuning.Match, Tuning.Mismatch).Verdict }

func find(score, match, mismatch float64) Finding {
	switch {
	case score >= match:
		return Finding{Match, score}
	case score <= mismatch:
		return Finding{Mismatch, score}
	}
	return Finding{Uncertain, score}
}

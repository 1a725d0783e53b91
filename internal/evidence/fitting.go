package evidence

import (
	"encoding"
	"math"
	"sync/atomic"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/logistic"
)

// A Fitting says how a channel is fitted to a site's own population, and holds the
// fit in use. A fit is applied only when weighing, so features, references and their
// caches stay valid when it changes. Package fit makes and measures fits.
type Fitting struct {
	Estimator

	// Example is the number of events in each window that a population is estimated from.
	Example int

	// Drift is the most that a later visit is expected to lose, as a share, of what sets
	// an owner's similarity above strangers'. Input that is held out often comes from the
	// same visit as the reference, so without it owners would be judged too strictly.
	Drift float64

	// Version must change when features do, so that earlier fits are remade.
	Version string

	// InUse holds nil until a fit is adopted.
	InUse atomic.Pointer[Fit]
}

// An Estimator makes the populations of one channel.
type Estimator interface {
	// Estimate returns a population for each setting worth trying, always in the same
	// order. Each account has some examples, oldest first, which may overlap.
	Estimate(accounts [][]Features) ([]Population, error)
	ParsePopulation(data []byte) (Population, error)
}

// A Population is how a site's people differ. It is safe for concurrent use.
type Population interface {
	// Against prepares to compare any number of windows with a reference.
	Against(Reference) func(window Features) Similarity

	encoding.BinaryMarshaler
}

// A Similarity is higher, on any scale, the more two inputs are alike in what speaks
// of the person, and in what speaks of the device. A channel may leave Device zero.
type Similarity struct{ Person, Device float64 }

// A Fit is a population, calibrated on input in one mode.
type Fit struct {
	Population
	Calibration
	Mode string
}

// Weigh returns the evidence in a window, given the events on each side.
func (f *Fit) Weigh(r Reference, window Features, amounts Amounts) decide.Evidence {
	return f.Evidence(f.Against(r)(window), amounts)
}

// Refine returns a channel's built-in evidence with a fit's view of the person. The
// view of the device stays, since a site's accounts do not show owners changing devices.
func Refine(builtIn, fitted decide.Evidence) decide.Evidence {
	return decide.Evidence{NewDevice: builtIn.NewDevice, Insider: fitted.Insider, Outsider: builtIn.Outsider + fitted.Insider - builtIn.Insider}
}

// Amounts are the numbers of events in a reference and in a window.
type Amounts struct{ Reference, Window int }

// A Calibration turns similarities into log-likelihood ratios.
type Calibration struct {
	// Each weighs [Calibration.Terms], for the owner against another account.
	Person, Device, Both []float64

	// Amounts count as no less and no more than those that were measured.
	Least, Most Amounts
}

// Terms returns a constant and some similarities, each alone and times the noise on
// either side, which falls with the root of the amount.
func (c *Calibration) Terms(a Amounts, similarities ...float64) []float64 {
	noise := func(n, least, most int) float64 { return math.Sqrt(float64(least) / float64(min(max(n, least), most))) }
	reference, window := noise(a.Reference, c.Least.Reference, c.Most.Reference), noise(a.Window, c.Least.Window, c.Most.Window)
	terms := append(make([]float64, 0, 3+3*len(similarities)), 1, reference, window)
	for _, s := range similarities {
		terms = append(terms, s, s*reference, s*window)
	}
	return terms
}

// Evidence weighs a stranger on the owner's device by the person's similarity alone,
// so that the device never vouches for the person.
func (c *Calibration) Evidence(s Similarity, a Amounts) decide.Evidence {
	e := decide.Evidence{
		NewDevice: -logistic.Score(c.Device, c.Terms(a, s.Device)),
		Insider:   -logistic.Score(c.Person, c.Terms(a, s.Person)),
		Outsider:  -logistic.Score(c.Both, c.Terms(a, s.Person, s.Device)),
	}
	// The two similarities share some information. Counting all of it for the device
	// would make a stranger on another device look like the owner on a new one.
	e.NewDevice = min(e.NewDevice, e.Outsider-e.Insider)
	return e
}

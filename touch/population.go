package touch

import (
	_ "embed" // for the default population
	"sync"
)

// A Population is how people in general press keys: the strangers from whom a
// [Model] tells its owner. It never changes, and holds no one person's presses.
type Population struct {
	mean    vector
	effects map[context]*vector // of a key or a pair of keys, on anyone's press

	// Variances of the noise, by kind of press, and of people's habits, by level.
	noise [2]vector
	habit [levels]vector
	// common is the variance of the effects, by level. It is the prior for an unknown effect.
	common [levels]vector
	// Covariances of a sitting's mean: about its typist's mean, and about everyone's.
	sitting, anyone matrix
	// A portable population knows neither the layout nor the device, which shift
	// and scale every feature. It takes its centre and its units from the owner,
	// or else anyone who used their device would seem to be them.
	portable bool

	// pressureSlope is the slope of pressure on size. The variances of pressure are
	// those of what size leaves unexplained.
	pressureSlope float64

	calibration [2]calibration // by kind of press

	// simulated marks the default population; see [Population.discount].
	simulated bool
}

// DefaultPopulation returns the population that ships with the package. It is
// fitted on simulated typists, and suits any layout and device.
func DefaultPopulation() *Population { return defaultPopulation() }

//go:generate go run ./internal/generate
//go:embed population.bin
var savedPopulation []byte

var defaultPopulation = sync.OnceValue(func() *Population {
	p, err := LoadPopulation(savedPopulation)
	if err != nil {
		panic(err)
	}
	p.simulated = true
	return p
})

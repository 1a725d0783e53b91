// Generate writes the default population of package touch, fitted on simulated typists.
package main

import (
	"log"
	"math"
	"os"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/touch"
)

const subjects, sittings, presses = 200, 3, 500

// Real people change between sittings more than simulated ones. A population
// that expected less would be too sure of its verdicts.
const restlessness = 1.3

// sense keeps only what a subject's phone can measure, so that scores are not
// calibrated for the best of phones alone.
func sense(subject int, p touch.Press) touch.Press {
	if subject%2 == 0 {
		p = p.WithoutDrift()
	}
	if subject%3 != 0 {
		p = p.WithoutDynamics()
	}
	if subject%3 == 2 {
		p.Pressure, p.Size = math.NaN(), math.NaN()
	}
	return p
}

func main() {
	people := simulate.Population{Seed: 2013} // which no test uses
	typists := make([]touch.Typist, subjects)
	for i := range typists {
		for session := range sittings {
			sitting := new(touch.Tracker).Replay(nil, people.RestlessTaps(i, session, presses, restlessness))
			for j, p := range sitting {
				sitting[j] = sense(i, p)
			}
			typists[i] = append(typists[i], sitting)
		}
	}
	population, err := touch.FitPortable(typists)
	if err != nil {
		log.Fatal(err)
	}
	data, err := population.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("population.bin", data, 0o644); err != nil {
		log.Fatal(err)
	}
}

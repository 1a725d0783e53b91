package fit

import (
	"bytes"
	"encoding/gob"
	"math"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// Vectors are what the features and references of a channel must have for [Linear].
type Vectors interface {
	// Vectors returns what speaks of the person, and what speaks of the device or else nil.
	// Each must be bounded in length, which bounds what one account can do to a fit.
	Vectors() (person, device []float32)
}

// Linear is the estimator for channels whose features are [Vectors]. It whitens them
// by their scatter within accounts, centres them on the population, weights each
// direction by how much accounts differ along it, and takes the cosine.
type Linear struct {
	// Shrinkages are the settings to try. See [discriminant.FitShrunk] for both.
	Shrinkages []float64
	Damping    float64
}

// Estimate implements [evidence.Estimator].
func (l Linear) Estimate(accounts [][]evidence.Features) ([]evidence.Population, error) {
	people, devices := make([][][]float32, len(accounts)), make([][][]float32, len(accounts))
	for i, examples := range accounts {
		for _, example := range examples {
			person, device := example.(Vectors).Vectors()
			people[i], devices[i] = append(people[i], person), append(devices[i], device)
		}
	}
	person, err := l.spaces(people)
	device := make([]*space, len(person))
	if err == nil && devices[0][0] != nil {
		device, err = l.spaces(devices)
	}
	if err != nil {
		return nil, err
	}
	populations := make([]evidence.Population, len(person))
	for i := range populations {
		populations[i] = spaces{person[i], device[i]}
	}
	return populations, nil
}

// ParsePopulation implements [evidence.Estimator].
func (Linear) ParsePopulation(data []byte) (evidence.Population, error) {
	var s spaces
	err := gob.NewDecoder(bytes.NewReader(data)).Decode((*stored)(&s))
	return s, err
}

// A space is a projection, and the mean square of the accounts along each of its directions.
type space struct {
	Projection *discriminant.Projection
	Variances  []float32
}

func (l Linear) spaces(accounts [][][]float32) (all []*space, _ error) {
	projections, err := discriminant.FitShrunk(accounts, l.Shrinkages, l.Damping)
	for _, p := range projections {
		squares := make([][]float32, len(accounts))
		for i, examples := range accounts {
			for _, x := range p.Apply(discriminant.Mean(examples)) {
				squares[i] = append(squares[i], x*x)
			}
		}
		all = append(all, &space{p, discriminant.Mean(squares)})
	}
	return all, err
}

// against returns a function that gives cosines with a reference. Some vectors are near
// many people's, so each cosine is divided by how widely the two vectors' cosines with
// the accounts spread, relative to a typical vector's. This is symmetric normalisation.
func (s *space) against(reference []float32) func(window []float32) float64 {
	if s == nil {
		return func([]float32) float64 { return 0 }
	}
	const least = 1e-9
	typical := float64(kernel.Dot(s.Variances, s.Variances))
	project := func(vector []float32) (_ []float32, scale float64) {
		unit, variance := s.Projection.Apply(vector), least
		for i, x := range unit {
			variance += float64(x * x * s.Variances[i])
		}
		return unit, math.Sqrt(typical / variance)
	}
	owner, ownerScale := project(reference)
	return func(window []float32) float64 {
		unit, scale := project(window)
		return float64(kernel.Dot(owner, unit)) * (ownerScale + scale) / 2
	}
}

type spaces struct{ Person, Device *space }

// stored has no MarshalBinary for gob to call.
type stored spaces

func (s spaces) MarshalBinary() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(stored(s))
	return b.Bytes(), err
}

func (s spaces) Against(r evidence.Reference) func(evidence.Features) evidence.Similarity {
	owner, known := r.(Vectors).Vectors()
	person, device := s.Person.against(owner), s.Device.against(known)
	return func(window evidence.Features) evidence.Similarity {
		p, d := window.(Vectors).Vectors()
		return evidence.Similarity{Person: person(p), Device: device(d)}
	}
}

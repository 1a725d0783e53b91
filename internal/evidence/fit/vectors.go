package fit

import (
	"bytes"
	"encoding/gob"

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
	person, err := discriminant.FitShrunk(people, l.Shrinkages, l.Damping)
	device := make([]*discriminant.Projection, len(person))
	if err == nil && devices[0][0] != nil {
		device, err = discriminant.FitShrunk(devices, l.Shrinkages, l.Damping)
	}
	if err != nil {
		return nil, err
	}
	populations := make([]evidence.Population, len(l.Shrinkages))
	for i := range populations {
		populations[i] = projections{person[i], device[i]}
	}
	return populations, nil
}

// ParsePopulation implements [evidence.Estimator].
func (Linear) ParsePopulation(data []byte) (evidence.Population, error) {
	var p projections
	err := gob.NewDecoder(bytes.NewReader(data)).Decode((*stored)(&p))
	return p, err
}

type projections struct{ Person, Device *discriminant.Projection }

// stored has no MarshalBinary for gob to call.
type stored projections

func (p projections) MarshalBinary() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(stored(p))
	return b.Bytes(), err
}

func (p projections) apply(f evidence.Features) (person, device []float32) {
	person, device = f.(Vectors).Vectors()
	if p.Device != nil {
		device = p.Device.Apply(device)
	}
	return p.Person.Apply(person), device
}

func (p projections) Against(r evidence.Reference) func(evidence.Features) evidence.Similarity {
	owner, known := p.apply(r)
	return func(window evidence.Features) evidence.Similarity {
		person, device := p.apply(window)
		return evidence.Similarity{Person: float64(kernel.Dot(owner, person)), Device: float64(kernel.Dot(known, device))}
	}
}

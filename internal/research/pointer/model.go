package pointer

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/internal/model"
)

// A Model embeds the streams of subjects other than those it was fitted on. It
// is safe for concurrent use.
type Model struct {
	device, person *discriminant.Projection
}

// Fit learns from two or more subjects, each with at least one crop.
func Fit(subjects [][]Crop) (*Model, error) {
	devices, people := make([][][]float32, len(subjects)), make([][][]float32, len(subjects))
	for i, crops := range subjects {
		for _, c := range crops {
			devices[i], people[i] = append(devices[i], c.Device), append(people[i], c.Person)
		}
	}
	device, err := discriminant.Fit(devices, 0)
	if err != nil {
		return nil, err
	}
	person, err := discriminant.Fit(people, 0)
	if err != nil {
		return nil, err
	}
	return &Model{device, person}, nil
}

// Embed combines one or more crops. The cosine of two Both vectors is the mean
// of the Person and Device cosines.
func (m *Model) Embed(crops ...Crop) model.Embedding {
	var devices, people [][]float32
	for _, c := range crops {
		devices, people = append(devices, m.device.Apply(c.Device)), append(people, m.person.Apply(c.Person))
	}
	e := model.Embedding{Person: discriminant.Unit(discriminant.Mean(people)), Device: discriminant.Unit(discriminant.Mean(devices))}
	e.Both = discriminant.Unit(slices.Concat(e.Person, e.Device))
	return e
}

package touch

import (
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/touch"
)

type estimator struct{}

// Estimate takes each example for a sitting, since a profile does not keep its visits apart.
func (estimator) Estimate(accounts [][]evidence.Features) ([]evidence.Population, error) {
	typists := make([]touch.Typist, len(accounts))
	for i, examples := range accounts {
		for _, example := range examples {
			typists[i] = append(typists[i], pressesOf(example.(features).typing))
		}
	}
	p, err := touch.Fit(typists)
	return []evidence.Population{population{p}}, err
}

func (estimator) ParsePopulation(data []byte) (evidence.Population, error) {
	p, err := touch.LoadPopulation(data)
	return population{p}, err
}

type population struct{ *touch.Population }

func (p population) Against(r evidence.Reference) func(evidence.Features) evidence.Similarity {
	return func(window evidence.Features) evidence.Similarity {
		return evidence.Similarity{Person: r.(*reference).score(p.Population, window.(features))}
	}
}

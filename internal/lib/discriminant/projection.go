package discriminant

import (
	"bytes"
	"encoding/gob"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A Projection maps features to unit vectors that are near for one subject,
// whether or not it was fitted on them. It is safe for concurrent use.
type Projection struct {
	mean, weights []float32 // with a row of weights for each feature
	layer         *kernel.Dense
}

func newProjection(mean []float32, directions *mat.Dense) *Projection {
	p := &Projection{mean: mean}
	for _, weight := range directions.RawMatrix().Data {
		p.weights = append(p.weights, float32(weight))
	}
	p.prepare()
	return p
}

func (p *Projection) prepare() {
	bias := make([]float32, p.width()) // which takes the mean away
	kernel.NewDense(p.weights, bias, false, kernel.Float32).Apply(bias, p.mean, 1, len(p.mean))
	for i := range bias {
		bias[i] = -bias[i]
	}
	p.layer = kernel.NewDense(p.weights, bias, false, kernel.Float32)
}

func (p *Projection) width() int { return len(p.weights) / len(p.mean) }

// Apply returns the unit vector of one example.
func (p *Projection) Apply(features []float32) []float32 {
	projected := make([]float32, p.width())
	p.layer.Apply(projected, features, 1, len(features))
	return kernel.Normalize(projected)
}

// GobEncode implements [gob.GobEncoder].
func (p *Projection) GobEncode() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode([2][]float32{p.mean, p.weights})
	return b.Bytes(), err
}

// GobDecode implements [gob.GobDecoder].
func (p *Projection) GobDecode(data []byte) error {
	var parts [2][]float32
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&parts); err != nil {
		return err
	}
	if p.mean, p.weights = parts[0], parts[1]; len(p.mean) == 0 || len(p.weights)%len(p.mean) != 0 {
		return errors.New("the projection's weights do not suit its features")
	}
	p.prepare()
	return nil
}

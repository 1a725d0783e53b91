package discriminant

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A scatter sums outer products. It multiplies a batch at a time with the nets'
// kernels, and adds the batches up in double precision.
type scatter struct {
	size           int
	batch, product []float32
	sum            []float64
}

const batchSize = 256

func newScatter(size int) *scatter {
	return &scatter{size: size, product: make([]float32, size*size), sum: make([]float64, size*size)}
}

// add adds weight times the outer product of x-centre with itself.
func (s *scatter) add(x, centre []float32, weight float64) {
	scale := float32(math.Sqrt(weight))
	for i, c := range centre {
		s.batch = append(s.batch, scale*(x[i]-c))
	}
	if len(s.batch) == batchSize*s.size {
		s.flush()
	}
}

func (s *scatter) flush() {
	rows := len(s.batch) / s.size
	if rows == 0 {
		return
	}
	transposed := make([]float32, len(s.batch))
	for row := range rows {
		for i, x := range s.batch[row*s.size:][:s.size] {
			transposed[i*rows+row] = x
		}
	}
	kernel.NewDense(s.batch, make([]float32, s.size), false, kernel.Float32).Apply(s.product, transposed, s.size, rows)
	for i, x := range s.product {
		s.sum[i] += float64(x)
	}
	s.batch = s.batch[:0]
}

func (s *scatter) matrix() *mat.SymDense {
	s.flush()
	return mat.NewSymDense(s.size, s.sum)
}

// Package discriminant learns, in about a second, the directions in which
// subjects differ from each other more than from themselves.
package discriminant

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxWidth is the most directions that are kept.
	maxWidth = 96

	// shrinkage is the share of the spread within subjects that is replaced by
	// each feature's own variance, since correlations are hard to estimate.
	shrinkage = 0.1

	// varianceFloor, a share of the mean variance, keeps a feature that is nearly
	// constant among these subjects from dominating among others.
	varianceFloor = 0.05
)

// Fit does linear discriminant analysis. Each subject has one or more examples,
// all of the same length and finite, with features on similar scales.
//
// Means of few examples differ by chance alone. So a direction counts only as
// far as its ratio of variance between subjects to that within them exceeds
// chance.
func Fit(subjects [][][]float32, chance float64) (*Projection, error) {
	if len(subjects) < 2 {
		return nil, errTooFew
	}
	mean, within, between := scatters(subjects)
	shrink(within, between)
	directions, err := separate(within, between, min(maxWidth, len(mean), len(subjects)-1), chance, 0)
	if err != nil {
		return nil, err
	}
	return newProjection(mean, directions), nil
}

var errTooFew = errors.New("fitting takes at least two subjects")

// FitShrunk is like [Fit], and returns a projection for each of some shrinkages:
// the share of the scatter within subjects that is replaced by the identity.
//
// Damping, from 0 to 0.5, shortens the directions with the most variance, until at 0.5
// all have the same. Without it, subjects who share one striking trait all look alike.
func FitShrunk(subjects [][][]float32, shrinkages []float64, damping float64) ([]*Projection, error) {
	if len(subjects) < 2 {
		return nil, errTooFew
	}
	mean, within, between := scatters(subjects)
	var projections []*Projection
	for _, share := range shrinkages {
		directions, err := separate(towardIdentity(within, share), between, min(maxWidth, len(mean), len(subjects)-1), 0, damping)
		if err != nil {
			return nil, err
		}
		projections = append(projections, newProjection(mean, directions))
	}
	return projections, nil
}

// scatters gives each subject the same weight, however many examples it has.
func scatters(subjects [][][]float32) (mean []float32, within, between *mat.SymDense) {
	centres := make([][]float32, len(subjects))
	for i, examples := range subjects {
		centres[i] = Mean(examples)
	}
	mean = Mean(centres)
	w, b := newScatter(len(mean)), newScatter(len(mean))
	for i, examples := range subjects {
		for _, x := range examples {
			w.add(x, centres[i], 1/float64(len(subjects)*max(len(examples)-1, 1)))
		}
		b.add(centres[i], mean, 1/float64(len(subjects)))
	}
	return mean, w.matrix(), b.matrix()
}

func towardIdentity(m *mat.SymDense, share float64) *mat.SymDense {
	var shrunk mat.SymDense
	shrunk.ScaleSym(1-share, m)
	n := m.SymmetricDim()
	added := share*m.Trace()/float64(n) + 1e-12
	for i := range n {
		shrunk.SetSym(i, i, shrunk.At(i, i)+added)
	}
	return &shrunk
}

func shrink(within, between *mat.SymDense) {
	n := within.SymmetricDim()
	floor := varianceFloor*(within.Trace()+between.Trace())/float64(n) + 1e-12
	for i := range n {
		variance := within.At(i, i) + between.At(i, i) + floor
		within.SetSym(i, i, within.At(i, i)+variance*shrinkage/(1-shrinkage))
	}
}

// separate returns, as columns, the directions with the largest ratio of
// between to within. Each is scaled to unit spread within a subject, times the
// root of the share of its variance that lies between subjects.
//
// Only a few of the directions are wanted, so subspace iteration finds them at
// a fraction of the cost of a whole decomposition.
func separate(within, between *mat.SymDense, width int, chance, damping float64) (*mat.Dense, error) {
	const iterations = 3
	errSingular := errors.New("the features are not finite")
	var cholesky mat.Cholesky
	if !cholesky.Factorize(within) {
		return nil, errSingular
	}
	n, root := within.SymmetricDim(), cholesky.RawU().(mat.RawTriangular).RawTriangular()
	full := mat.DenseCopyOf(between)
	// stretch multiplies by between, in the space where within is the identity.
	stretch := func(basis *mat.Dense) *mat.Dense {
		var product mat.Dense
		unwhitened := mat.DenseCopyOf(basis)
		blas64.Trsm(blas.Left, blas.NoTrans, 1, root, unwhitened.RawMatrix())
		product.Mul(full, unwhitened)
		blas64.Trsm(blas.Left, blas.Trans, 1, root, product.RawMatrix())
		return &product
	}

	rng := rand.New(rand.NewPCG(1, 1))
	basis := mat.NewDense(n, width, nil)
	basis.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, basis)
	for range iterations {
		basis = orthonormal(stretch(basis))
	}

	var (
		small, rotation, directions mat.Dense
		eigen                       mat.EigenSym
	)
	small.Mul(basis.T(), stretch(basis))
	if !eigen.Factorize(mat.NewSymDense(width, small.RawMatrix().Data), true) {
		return nil, errSingular
	}
	eigen.VectorsTo(&rotation)
	ratios := eigen.Values(nil)
	rotation.Apply(func(_, j int, v float64) float64 {
		ratio := max(ratios[j]-chance, 0)
		return v * math.Sqrt(ratio/(1+ratio)) / math.Pow(1+ratio, damping)
	}, &rotation)
	directions.Mul(basis, &rotation)
	blas64.Trsm(blas.Left, blas.NoTrans, 1, root, directions.RawMatrix())
	return &directions, nil
}

// orthonormal overwrites a tall matrix with the thin Q of its QR decomposition.
func orthonormal(m *mat.Dense) *mat.Dense {
	raw := m.RawMatrix()
	const block = 64
	reflectors, work := make([]float64, raw.Cols), make([]float64, block*raw.Cols)
	lapack64.Geqrf(raw, reflectors, work, len(work))
	lapack64.Orgqr(raw, reflectors, work, len(work))
	return m
}

// Mean returns the mean of one or more vectors.
func Mean(vectors [][]float32) []float32 {
	mean := make([]float32, len(vectors[0]))
	for _, v := range vectors {
		for i, x := range v {
			mean[i] += x / float32(len(vectors))
		}
	}
	return mean
}

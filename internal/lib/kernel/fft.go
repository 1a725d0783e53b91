package kernel

import "math"

// FFT computes discrete Fourier transforms of one length, by Stockham's
// radix-2 algorithm, which needs no reordering pass.
type FFT struct {
	n      int
	passes []fftPass
}

// An fftPass pairs element i with element i+n/2, and writes runs of span sums
// and span rotated differences in turn.
type fftPass struct {
	span int

	// A run's rotation is at its first pair. Passes share these tables, to stay
	// in cache, but runs shorter than a vector have theirs repeated for each pair.
	cos, sin []float32

	order []int32 // for runs shorter than a vector, the shuffle that interleaves them
}

// NewFFT prepares transforms of length n, a power of two no less than 32.
func NewFFT(n int) *FFT {
	if n < 32 || n&(n-1) != 0 {
		panic("kernel: FFT length is not a power of two of at least 32")
	}
	f, cos, sin := &FFT{n: n}, make([]float32, n/2), make([]float32, n/2)
	for i := range n / 2 {
		y, x := math.Sincos(-2 * math.Pi * float64(i) / float64(n))
		cos[i], sin[i] = float32(x), float32(y)
	}
	for span := 1; span < n; span *= 2 {
		p := fftPass{span: span, cos: cos, sin: sin}
		if span < lanes() {
			p.cos, p.sin = make([]float32, n/2), make([]float32, n/2)
			for i := range n / 2 {
				p.cos[i], p.sin[i] = cos[i&-span], sin[i&-span]
			}
			p.order = make([]int32, 2*lanes())
			for i := range lanes() {
				j := i + i&-span
				p.order[j], p.order[j+span] = int32(i), int32(i+lanes())
			}
		}
		f.passes = append(f.passes, p)
	}
	return f
}

// Transform replaces re[:n] and im[:n] by their forward transform, unscaled
// and in natural order.
func (f *FFT) Transform(re, im []float32) {
	need(re, 1, 0, f.n)
	need(im, 1, 0, f.n)
	s := borrow(2*f.n, 0)
	defer s.release()
	srcRe, srcIm, dstRe, dstIm := re, im, s.floats[:f.n], s.floats[f.n:]
	for i := range f.passes {
		if i == len(f.passes)-1 {
			dstRe, dstIm = re, im // the last pass can work in place
		}
		butterflies(dstRe, dstIm, srcRe, srcIm, &f.passes[i])
		srcRe, srcIm, dstRe, dstIm = dstRe, dstIm, srcRe, srcIm
	}
}

func butterfliesGo(dstRe, dstIm, re, im []float32, p *fftPass) {
	half, span := len(p.cos), p.span
	aRe, aIm, bRe, bIm := re[:half], im[:half], re[half:][:half], im[half:][:half]
	dstIm = dstIm[:2*half]
	dstRe = dstRe[:len(dstIm)]
	for i := range half {
		run := i & -span
		j, cos, sin := i+run, p.cos[run], p.sin[run]
		x, y := aRe[i]-bRe[i], aIm[i]-bIm[i]
		dstRe[j], dstIm[j] = aRe[i]+bRe[i], aIm[i]+bIm[i]
		dstRe[j+span], dstIm[j+span] = x*cos-y*sin, x*sin+y*cos
	}
}

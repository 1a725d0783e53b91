//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const (
	neon instructionSet = plainGo + 1 + iota
	sdot                // with the int8 dot product of ARMv8.2
)

var layouts = [...]layout{
	plainGo: plainLayout,
	neon:    {name: "neon", lanes: 4, widePanel: 16, pooledPanel: 16},
	sdot:    {name: "sdot", lanes: 4, widePanel: 16, pooledPanel: 16},
}

// Every arm64 processor has NEON, so the kernels that take whole vectors need no
// dispatch, and the assembly defines them itself.
func detect() instructionSet {
	if cpu.ARM64.HasASIMDDP {
		return sdot
	}
	return neon
}

func cells(state, memory, sums, table []float32, x float32) {
	if level == plainGo {
		cellsGo(state, memory, sums, table, x)
	} else {
		cellsNEON(state, memory, sums, table, x)
	}
}

func floatProduct(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32) {
	switch {
	case level == plainGo:
		floatProductGo(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	case len(bias) == narrowPanel:
		narrowProductNEON(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	default:
		wideProductNEON(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	}
}

func codeProduct(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32) {
	switch level {
	case sdot:
		codeProductSDOT(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	case neon:
		codeProductNEON(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	default:
		codeProductGo(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	}
}

func pooledFloats(dst, src, panel, bias []float32, rows, srcStride, dstStride int) {
	if level == plainGo {
		pooledFloatsGo(dst, src, panel, bias, rows, srcStride, dstStride)
	} else {
		pooledFloatsNEON(dst, src, panel, bias, rows, srcStride, dstStride, 0)
	}
}

func pooledCodes(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step float32) {
	switch level {
	case sdot:
		pooledCodesSDOT(dst, src, panel, bias, steps, rows, srcStride, dstStride, step, 0)
	case neon:
		pooledCodesNEON(dst, src, panel, bias, steps, rows, srcStride, dstStride, step, 0)
	default:
		pooledCodesGo(dst, src, panel, bias, steps, rows, srcStride, dstStride, step)
	}
}

func quantize(dst []byte, steps, src []float32, n, srcStride, dstStride int) {
	if level == plainGo || n < 4*lanes() { // the codes must fill a vector
		quantizeGo(dst, steps, src, n, srcStride, dstStride)
	} else {
		quantizeNEON(dst, steps, src, n, srcStride, dstStride)
	}
}

func butterflies(dstRe, dstIm, re, im []float32, p *fftPass) {
	if level == plainGo {
		butterfliesGo(dstRe, dstIm, re, im, p)
	} else {
		butterfliesNEON(dstRe, dstIm, re, im, p.cos, p.sin, p.span)
	}
}

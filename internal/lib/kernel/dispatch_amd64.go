//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

const (
	avx2   instructionSet = plainGo + 1 + iota // with FMA and F16C
	avx512                                     // with VNNI
)

var layouts = [...]layout{
	plainGo: plainLayout,
	avx2:    {name: "avx2", lanes: 8, widePanel: 16, pooledPanel: 16},
	avx512:  {name: "avx512", lanes: 16, widePanel: 64, pooledPanel: 32, shortPanel: 48},
}

func detect() instructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return plainGo
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI:
		return avx512
	}
	return avx2
}

func asinhVector(x []float32) {
	switch level {
	case avx512:
		asinhAVX512(x)
	case avx2:
		asinhAVX2(x)
	}
}

func peakVector(x []float32) float32 {
	switch level {
	case avx512:
		return peakAVX512(x)
	case avx2:
		return peakAVX2(x)
	}
	return 0
}

func widenVector(dst []float32, src []byte) {
	switch level {
	case avx512:
		widenAVX512(dst, src)
	case avx2:
		widenAVX2(dst, src)
	}
}

func rescaleVector(dst, totals, bias, steps []float32, unit, floor float32) {
	switch level {
	case avx512:
		rescaleAVX512(dst, totals, bias, steps, unit, floor)
	case avx2:
		rescaleAVX2(dst, totals, bias, steps, unit, floor)
	}
}

func halvesVector(high, low []byte, x []float32, inverse float32) {
	switch level {
	case avx512:
		halvesAVX512(high, low, x, inverse)
	case avx2:
		halvesAVX2(high, low, x, inverse)
	}
}

func dotVector(a, b []float32) float32 {
	switch level {
	case avx512:
		return dotAVX512(a, b)
	case avx2:
		return dotAVX2(a, b)
	}
	return 0
}

func mulAddVector(dst, a, b []float32) {
	switch level {
	case avx512:
		mulAddAVX512(dst, a, b)
	case avx2:
		mulAddAVX2(dst, a, b)
	}
}

func firstAboveVector(x, scale []float32, limit float32) int {
	switch level {
	case avx512:
		return firstAboveAVX512(x, scale, limit)
	case avx2:
		return firstAboveAVX2(x, scale, limit)
	}
	return 0
}

func cells(state, memory, sums, table []float32, x float32) {
	switch level {
	case avx512:
		cellsAVX512(state, memory, sums, table, x)
	case avx2:
		cellsAVX2(state, memory, sums, table, x)
	default:
		cellsGo(state, memory, sums, table, x)
	}
}

func floatProduct(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32) {
	switch width := len(bias); {
	case level == plainGo:
		floatProductGo(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	case width == narrowPanel:
		narrowProductAVX2(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	case level == avx2:
		wideProductAVX2(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	case width == lanes():
		narrowProductAVX512(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	default:
		wideProductAVX512(dst, src, panel, bias, rows, srcStride, dstStride, floor)
	}
}

func codeProduct(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32) {
	switch {
	case len(bias) == layouts[level].shortPanel:
		shortCodeProductAVX512(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	case level == avx512:
		codeProductAVX512(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	case level == avx2:
		codeProductAVX2(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	default:
		codeProductGo(dst, src, panel, bias, steps, srcStride, dstStride, floor)
	}
}

func pooledFloats(dst, src, panel, bias []float32, rows, srcStride, dstStride int) {
	switch level {
	case avx512:
		pooledFloatsAVX512(dst, src, panel, bias, rows, srcStride, dstStride, 0)
	case avx2:
		pooledFloatsAVX2(dst, src, panel, bias, rows, srcStride, dstStride, 0)
	default:
		pooledFloatsGo(dst, src, panel, bias, rows, srcStride, dstStride)
	}
}

func pooledCodes(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step float32) {
	switch level {
	case avx512:
		pooledCodesAVX512(dst, src, panel, bias, steps, rows, srcStride, dstStride, step, 0)
	case avx2:
		pooledCodesAVX2(dst, src, panel, bias, steps, rows, srcStride, dstStride, step, 0)
	default:
		pooledCodesGo(dst, src, panel, bias, steps, rows, srcStride, dstStride, step)
	}
}

func quantize(dst []byte, steps, src []float32, n, srcStride, dstStride int) {
	switch {
	case level == plainGo || n < 4*lanes(): // the codes must fill a vector
		quantizeGo(dst, steps, src, n, srcStride, dstStride)
	case level == avx2:
		quantizeAVX2(dst, steps, src, n, srcStride, dstStride)
	default:
		quantizeAVX512(dst, steps, src, n, srcStride, dstStride)
	}
}

func butterflies(dstRe, dstIm, re, im []float32, p *fftPass) {
	switch level {
	case avx512:
		butterfliesAVX512(dstRe, dstIm, re, im, p.cos, p.sin, p.order, max(p.span, lanes()))
	case avx2:
		butterfliesAVX2(dstRe, dstIm, re, im, p.cos, p.sin, p.order, max(p.span, lanes()))
	default:
		butterfliesGo(dstRe, dstIm, re, im, p)
	}
}

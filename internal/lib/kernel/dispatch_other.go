//go:build !(amd64 || arm64) || purego

package kernel

var layouts = [...]layout{plainGo: plainLayout}

func detect() instructionSet { return plainGo }

// Without vector instructions, these kernels are called only with empty slices.

func asinhVector(_ []float32) {}

func peakVector(_ []float32) float32 { return 0 }

func widenVector(_ []float32, _ []byte) {}

func rescaleVector(_, _, _, _ []float32, _, _ float32) {}

func halvesVector(_, _ []byte, _ []float32, _ float32) {}

func dotVector(_, _ []float32) float32 { return 0 }

func mulAddVector(_, _, _ []float32) {}

func firstAboveVector(_, _ []float32, _ float32) int { return 0 }

func cells(state, memory, sums, table []float32, x float32) { cellsGo(state, memory, sums, table, x) }

func floatProduct(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32) {
	floatProductGo(dst, src, panel, bias, rows, srcStride, dstStride, floor)
}

func codeProduct(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32) {
	codeProductGo(dst, src, panel, bias, steps, srcStride, dstStride, floor)
}

func pooledFloats(dst, src, panel, bias []float32, rows, srcStride, dstStride int) {
	pooledFloatsGo(dst, src, panel, bias, rows, srcStride, dstStride)
}

func pooledCodes(dst []float32, src, panel []byte, bias, steps []float32, rows, srcStride, dstStride int, step float32) {
	pooledCodesGo(dst, src, panel, bias, steps, rows, srcStride, dstStride, step)
}

func quantize(dst []byte, steps, src []float32, n, srcStride, dstStride int) {
	quantizeGo(dst, steps, src, n, srcStride, dstStride)
}

func butterflies(dstRe, dstIm, re, im []float32, p *fftPass) { butterfliesGo(dstRe, dstIm, re, im, p) }

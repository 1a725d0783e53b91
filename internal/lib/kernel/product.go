package kernel

import (
	"encoding/binary"
	"math"
)

// The two matrix products work on a panel: a few adjacent columns of the
// weights, stored together as [depth][len(bias)] words. A word is one float32,
// or the int8 weights of four successive inputs.
//
// Row r of the input starts at src[r*srcStride]. Its outputs, raised to floor,
// are stored at dst[r*dstStride]; if dstStride is zero they are added to dst.

// narrowPanel is the one panel width that every instruction set handles.
const narrowPanel = 8

// vectorPanel is the least width of a panel that fills a vector.
func vectorPanel() int { return max(lanes(), narrowPanel) }

// widePanel is the panel width at which the products run fastest.
func widePanel() int { return layouts[level].widePanel }

// rowBlock is the number of rows that stay in cache while the panels go by.
const rowBlock = 120

// NoFloor is the floor that leaves every value as it is.
var NoFloor = float32(math.Inf(-1))

// floatProductGo computes src·panel + bias.
func floatProductGo(dst, src, panel, bias []float32, rows, srcStride, dstStride int, floor float32) {
	depth := len(panel) / narrowPanel
	for r := range rows {
		y0, y1, y2, y3, y4, y5, y6, y7 := bias[0], bias[1], bias[2], bias[3], bias[4], bias[5], bias[6], bias[7]
		for k, x := range src[r*srcStride:][:depth] {
			w := panel[k*narrowPanel : (k+1)*narrowPanel]
			y0 += x * w[0]
			y1 += x * w[1]
			y2 += x * w[2]
			y3 += x * w[3]
			y4 += x * w[4]
			y5 += x * w[5]
			y6 += x * w[6]
			y7 += x * w[7]
		}
		emit(dst, &[narrowPanel]float32{y0, y1, y2, y3, y4, y5, y6, y7}, r, dstStride, floor)
	}
}

// codeProductGo computes steps[r]·src·panel + bias for len(steps) rows of
// codes from 0 to 127.
func codeProductGo(dst []float32, src, panel []byte, bias, steps []float32, srcStride, dstStride int, floor float32) {
	const wordRow = 4 * narrowPanel
	for r, step := range steps {
		var p0, p1, p2, p3, total uint64
		row := src[r*srcStride:]
		for k := range len(panel) / wordRow {
			x := uint64(binary.BigEndian.Uint32(row[4*k : 4*k+4]))
			even, odd := x>>8&0x00ff00ff, x&0x00ff00ff
			w := panel[k*wordRow : (k+1)*wordRow]
			p0 += pairProduct(w[0:], even, odd)
			p1 += pairProduct(w[8:], even, odd)
			p2 += pairProduct(w[16:], even, odd)
			p3 += pairProduct(w[24:], even, odd)
			total += (even+odd)>>16 + (even+odd)&0xffff
		}
		var y [narrowPanel]float32
		for j, p := range [...]uint64{p0, p0 >> 32, p1, p1 >> 32, p2, p2 >> 32, p3, p3 >> 32} {
			y[j] = float32(int32(p-128*total))*step + bias[j]
		}
		emit(dst, &y, r, dstStride, floor)
	}
}

// pairProduct multiplies four codes by two columns' weights, each plus 128, and
// returns a sum in each half. One 64-bit multiplication does four small ones:
// with the codes reversed, the wanted terms meet in every second 16-bit field.
func pairProduct(weights []byte, even, odd uint64) uint64 {
	const bytes, fields = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	w := binary.LittleEndian.Uint64(weights) ^ 0x8080808080808080
	return (w&bytes*even)>>16&fields + (w>>8&bytes*odd)>>16&fields
}

func emit(dst []float32, y *[narrowPanel]float32, row, stride int, floor float32) {
	dst = dst[row*stride:][:narrowPanel]
	if stride != 0 {
		clear(dst)
	}
	for j, v := range y {
		dst[j] += max(v, floor)
	}
}

package discriminant

import "math"

// An Axis spreads Bins evenly from Low to High. Values beyond go to the ends.
type Axis struct {
	Low, High float64
	Bins      int
}

// Tally shares one count between the two bins on either side of v, which makes
// a histogram a smooth function of its values. It ignores NaN.
func (a Axis) Tally(counts []float32, v float64) {
	switch share := (v - a.Low) / (a.High - a.Low); {
	case share <= 0:
		counts[0]++
	case share >= 1:
		counts[a.Bins-1]++
	case !math.IsNaN(share):
		// The conversion keeps Arm from fusing this with the subtraction below, which could then go negative.
		place := float64(share * float64(a.Bins-1))
		bin := min(int(place), a.Bins-2)
		upper := float32(place - float64(bin))
		counts[bin] += 1 - upper
		counts[bin+1] += upper
	}
}

// AppendRoots appends the square root of each count's share of the total, on
// which scale rare and common bins are about equally noisy.
func AppendRoots(features, counts []float32) []float32 {
	total := float32(1)
	for _, n := range counts {
		total += n
	}
	for _, n := range counts {
		features = append(features, float32(math.Sqrt(float64(n/total))))
	}
	return features
}

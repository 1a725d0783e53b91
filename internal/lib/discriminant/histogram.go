package discriminant

import "math"

// An Axis spreads some bins evenly over a range. Values beyond go to the ends.
type Axis struct {
	Bins       int
	low, scale float64
}

// Places on an axis are whole numbers, which can be bounded without a branch.
const (
	placeBits = 24
	perBin    = 1 << placeBits
)

// NewAxis returns the axis whose first and last bins are at low and high.
func NewAxis(low, high float64, bins int) Axis {
	return Axis{bins, low, perBin * float64(bins-1) / (high - low)}
}

// Tally shares one count between the two bins on either side of v, which makes
// a histogram a smooth function of its values. The value must be finite.
func (a *Axis) Tally(counts []float32, v float64) {
	place := min(max(int64((v-a.low)*a.scale), 0), int64(a.Bins-1)*perBin)
	upper := float32(place&(perBin-1)) * (1.0 / perBin)
	counts[place>>placeBits] += 1 - upper
	counts[(place+perBin-1)>>placeBits] += upper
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

package eval

import "slices"

// The figures of one estimate.
const (
	figureEER = iota
	figureTPR
	figureRank1
	figureRank10
	figureRank100
	figureCount
)

var reportedRanks = [...]float64{1, 10, 100}

// rankCredit returns the chance that a probe's own profile is within a rank.
func rankCredit(rank float64, beaten, tied uint32) float64 {
	return min(1, max(0, (rank-float64(beaten))/float64(tied+1)))
}

// estimator returns an estimator that is exact with weights of one.
//
// A stranger's score should weigh the product of its two subjects' weights,
// which would take the whole matrix for every resample. Instead all scores in a
// band weigh the square of the mean weight of the subjects behind them. That is
// right to first order, so a subject whom many others resemble still widens the
// interval. Ranks resample the probes and keep the gallery whole.
func (c *scoreCounts) estimator() estimator {
	n := float64(len(c.ownerBins))
	owners, strangers := make([]float64, len(c.strangers)), make([]float64, len(c.strangers))
	whole, drawn := make([]uint64, c.bands), make([]uint64, c.bands)
	c.sumBands(whole, slices.Repeat([]uint32{1}, len(c.ownerBins)))
	credits := make([][3]float64, len(c.ownerBins))
	for i := range credits {
		for j, rank := range reportedRanks {
			credits[i][j] = rankCredit(rank, c.beaten[i], c.tied[i])
		}
	}

	return func(weights []uint32) (figures [figureCount]float64) {
		clear(owners)
		for i, weight := range weights {
			owners[c.ownerBins[i]] += float64(weight)
			for j, credit := range credits[i] {
				figures[figureRank1+j] += float64(weight) * credit
			}
		}
		for j := range reportedRanks {
			figures[figureRank1+j] /= n
		}

		c.sumBands(drawn, weights)
		pairs := 0.0
		for bin, count := range c.strangers {
			band := bandOf(bin)
			mean := float64(drawn[band]) / float64(max(whole[band], 1))
			strangers[bin] = float64(count) * mean * mean
			pairs += strangers[bin]
		}
		figures[figureEER], figures[figureTPR] = walkROC(owners, strangers, n, pairs)
		return figures
	}
}

func (c *scoreCounts) sumBands(sums []uint64, weights []uint32) {
	clear(sums)
	for i, weight := range weights {
		for band, count := range c.involved[i*c.bands:][:len(sums)] {
			sums[band] += uint64(weight) * uint64(count)
		}
	}
}

// walkROC lowers the threshold bin by bin, and reads the figures off the
// straight line across the bin in which each falls.
func walkROC(owners, strangers []float64, allOwners, allStrangers float64) (eer, tpr float64) {
	var ownersIn, strangersIn float64
	for bin, count := range slices.Backward(strangers) {
		tpr0, fmr0 := ownersIn/allOwners, strangersIn/allStrangers
		ownersIn, strangersIn = ownersIn+owners[bin], strangersIn+count
		tpr1, fmr1 := ownersIn/allOwners, strangersIn/allStrangers
		if fmr0 <= strictFMR && fmr1 > strictFMR {
			tpr = tpr0 + (tpr1-tpr0)*(strictFMR-fmr0)/(fmr1-fmr0)
		}
		if sum0, sum1 := tpr0+fmr0, tpr1+fmr1; sum0 < 1 && sum1 >= 1 {
			eer = fmr0 + (fmr1-fmr0)*(1-sum0)/(sum1-sum0)
		}
	}
	return eer, tpr
}

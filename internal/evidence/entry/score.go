package entry

import (
	"math"
	"slices"
)

// A habit is how the owner types one text.
type habit struct {
	centres, scales rhythm
	entries         float64
}

const (
	// An average counts no value as further than this from the median.
	outlier = 0.3

	// Each entry counts for this share of the next in a centre, so that it follows the owner.
	decay = 0.93
)

// habitOf takes rhythms of one length, oldest first.
func habitOf(rhythms []*rhythm) habit {
	h, values := habit{entries: float64(len(rhythms))}, make([]float64, len(rhythms))
	freedom := h.entries - 1
	shrink := func(own, prior, entries float64) float64 { return (own*freedom + prior*entries) / (freedom + entries) }
	for m, positions := range rhythms[0] {
		if positions == nil {
			continue
		}
		deviations := make([]float64, len(positions))
		for i := range positions {
			for j, r := range rhythms {
				values[j] = r[m][i]
			}
			centre := robustMean(values, decay)
			for _, v := range values {
				deviations[i] += min(math.Abs(v-centre), 3*outlier) / math.Sqrt(h.entries*max(freedom, 1))
			}
			h.centres[m] = append(h.centres[m], centre)
		}
		// A few entries say little of one position's deviation. So it is drawn toward the
		// owner's at all positions, and that toward everyone's.
		pooled := shrink(mean(deviations), usualDeviation, population[m].usualEntries)
		for _, d := range deviations {
			h.scales[m] = append(h.scales[m], shrink(d, pooled, pooledEntries))
		}
	}
	return h
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// robustMean gives each value a share of the next one's weight.
func robustMean(values []float64, share float64) float64 {
	sorted := append(make([]float64, 0, 64), values...) // on the stack, for all but long texts
	slices.Sort(sorted)
	median := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	var sum, weight float64
	for _, v := range values {
		sum, weight = share*sum+max(-outlier, min(v-median, outlier)), share*weight+1
	}
	return median + sum/weight
}

// Some of the owner's entries are fumbled, and some strangers type just like the owner.
// Allowing for both keeps one entry's score from -3.9 to 7.6.
const fumbles, lookalikes = 0.02, 0.0005

// score returns the log-likelihood ratio of the owner against a stranger who types the same text.
func (h habit) score(r *rhythm) float64 {
	score := offsetWithoutHolds
	if r.hasHolds() {
		score = offsetWithHolds
	}
	score += offsetByLength*math.Log(float64(r.keys())/16) + offsetByEnrolled/h.entries
	for m, values := range r {
		if values != nil {
			score += population[m].compare(values, h.centres[m], h.scales[m])
		}
	}
	ratio := math.Exp(min(score, 100))
	return math.Log(((1-fumbles)*ratio + fumbles) / (lookalikes*ratio + 1 - lookalikes))
}

// compare returns one measure's part of the score.
func (t traits) compare(values, centres, scales []float64) float64 {
	errors := make([]float64, 0, 64)
	for i, v := range values {
		errors = append(errors, v-centres[i])
	}
	change, level, ownerLevel := robustMean(errors, 1), mean(values), mean(centres)
	byLevel := logDensity(change-t.practice, ownerLevelSpread) - logDensity(ownerLevel+change-strangerLevel, strangerLevelSpread)

	byShape := 0.0
	for i, v := range values {
		stray, shape := errors[i]-t.follow*change, centres[i]-ownerLevel
		if stray > 0 {
			stray /= t.skew
		} else {
			stray *= t.skew
		}
		byShape += logDensity(stray, scales[i]) - logDensity(v-level-t.shared*shape, t.spread*math.Exp(t.spreadGrowth*shape))
	}
	return t.levelWeight*byLevel + t.shapeWeight*byShape
}

// logDensity is that of Student's t with four degrees of freedom, less a constant. Its
// heavy tails keep one slip from deciding the score.
func logDensity(x, scale float64) float64 {
	return -2.5*math.Log1p(x*x/(4*scale*scale)) - math.Log(scale)
}

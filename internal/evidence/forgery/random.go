package forgery

import (
	"math"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A script draws each delay afresh from one textbook distribution. People do
// not: they pause, their tempo drifts, and a hold depends on the keys around it.
// So a window is tested against each recipe that a script might follow. The
// misfit is a sum of squared z-scores, about 3 for gaps alone and 9 with holds
// if the recipe was followed, whatever its ranges. For people it grows with the
// length of the window.
type recipe struct {
	gaps, holds family

	// limits holds, for each of windows, the misfit under which typing is a
	// script's. Each lies below the least seen in the training corpora, where the
	// closest are people who mash keys. Zero skips the window.
	limits limits
}

var windows = [...]int{50, 75, 100, 150, 200, Context}

type limits [len(windows)]float64

var recipes = []recipe{
	{uniform, uniform, limits{8, 16, 30, 45, 60, 80}},
	{narrow, gaussian, limits{0, 7, 20, 0, 0, 0}},
	{gaussian, gaussian, limits{0, 0, 0, 14, 30, 60}},
	{exponential, exponential, limits{0, 9, 18, 30, 40, 60}},
	{logNormal, logNormal, limits{0, 0, 0, 0, 0, 7.5}},
	{gaussian, uniform, limits{0, 8, 15, 30, 40, 60}},
	{exponential, uniform, limits{0, 0, 16, 30, 40, 60}},
	{logNormal, uniform, limits{0, 0, 0, 14, 25, 45}},
	{exponential, gaussian, limits{0, 0, 0, 0, 9, 20}},
	{uniform, ignored, limits{0, 0, 3, 12, 40, 60}},
	{narrow, ignored, limits{0, 0, 3.5, 18, 0, 0}},
	{gaussian, ignored, limits{0, 0, 0, 0, 6, 18}},
	{exponential, ignored, limits{0, 0, 0, 0, 0, 4}},
}

// random reports whether r ends in typing that follows one of the recipes.
func (r rhythm) random(t *trial) bool {
	var gaps, holds sums
	for i, keystrokes := range windows {
		window, ok := r.last(keystrokes)
		if !ok {
			break
		}
		t.gaps, t.holds = gaps.extendTo(window.gaps), holds.extendTo(window.holds)
		if t.gaps.mean < repeatGap {
			continue
		}
		for j := range recipes {
			if recipe := &recipes[j]; recipe.limits[i] > 0 && t.fits(recipe, recipe.limits[i]) {
				return true
			}
		}
	}
	return false
}

// A trial is one window on its way through the recipes, with room to work in.
type trial struct {
	all             rhythm // that the window is part of
	gaps, holds     series
	flights, scaled [Context]float64
	logs            [Context]float32
}

var spareTrials = sync.Pool{New: func() any { return new(trial) }}

const (
	leastHoldDeviation = 4    // holds that vary less are set by software, and fit no family
	widestNarrow       = 0.28 // deviation of the gaps over their mean
)

// fits reports whether the window's misfit to a recipe is under limit.
func (t *trial) fits(r *recipe, limit float64) bool {
	if r.gaps == narrow && t.gaps.deviation > widestNarrow*t.gaps.mean {
		return false
	}
	if r.holds == ignored {
		misfit, _ := t.misfit(t.gaps, r.gaps, limit)
		return misfit < limit
	}
	if t.holds.deviation < leastHoldDeviation {
		return false
	}
	holds, _ := t.misfit(t.holds, r.holds, limit)
	if limit -= holds; limit <= 0 {
		return false
	}

	// A script counts its delay either from the press or from the release.
	delaysFit := func(delays series) bool {
		misfit, scaled := t.misfit(delays, r.gaps, limit)
		return misfit < limit && misfit+scaled.dependence(t.holds) < limit
	}
	flights := t.flights[:len(t.gaps.values)]
	for i := range flights {
		flights[i] = t.gaps.values[i] - t.holds.values[i]
	}
	return delaysFit(t.gaps) || delaysFit(newSeries(flights))
}

// A family is a kind of distribution, with any place and width.
type family int

const (
	ignored family = iota
	uniform
	gaussian
	narrow      // Gaussian, and too narrow for someone mashing keys
	exponential // above some least delay
	logNormal
)

// misfit returns how far s is from independent draws of a family, and s on a
// scale where such draws are about symmetric, so that their moments settle
// quickly. It may stop early with a misfit of limit, which spares most of the
// work for people. Each divisor is the variance of its term times the length.
func (t *trial) misfit(s series, f family, limit float64) (float64, series) {
	n, scaled := float64(len(s.values)), t.scaled[:len(s.values)]
	var sum float64
	switch f {
	case uniform:
		overhang := max((s.most-s.least)/s.deviation-3.5, 0) // it has hard edges, √12 deviations apart
		sum = square(s.skew)/2.5 + square(s.kurtosis+1.17)/1.8 + square(overhang)/2.5
	case exponential:
		if sum = square((s.mean-s.least)/s.deviation - 1.02); n*sum >= limit {
			return limit, s
		}
		for i, v := range s.values {
			scaled[i] = math.Sqrt(math.Sqrt(v - s.least + 0.5))
		}
		s = newSeries(scaled)
		sum += square(s.skew+0.05)/3 + square(s.kurtosis+0.3)/8 + square(s.deviation/s.mean-0.275)/0.05
	case logNormal:
		if n*s.memory >= 2*limit { // taking logs changes it little
			return limit, s
		}
		logs := t.logs[:len(scaled)]
		for i, v := range s.values {
			logs[i] = float32(max(v, 0) + 1)
		}
		kernel.Log(logs)
		for i, log := range logs {
			scaled[i] = float64(log)
		}
		s = newSeries(scaled)
		fallthrough
	default:
		sum = square(s.skew)/6 + square(s.kurtosis)/24
	}
	return n * (sum + s.memory), s
}

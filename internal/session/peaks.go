package session

import (
	"math"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
)

// peaks holds each window that no later one has matched or beaten. That is enough to
// find the best score of any recent period, whatever a level's threshold and freshness.
type peaks []peak

// A peak is a time in Unix milliseconds, and a score in tenths, which keeps them few.
type peak [2]int64

func (p peak) covers(other peak) bool { return p[0] >= other[0] && p[1] >= other[1] }

func (ps peaks) with(at time.Time, score float64) peaks {
	p := peak{at.UnixMilli(), int64(math.Floor(10 * min(score, decide.MaxThreshold)))}
	if p[1] <= 0 || slices.ContainsFunc(ps, func(old peak) bool { return old.covers(p) }) {
		return ps
	}
	return append(slices.DeleteFunc(ps, p.covers), p)
}

// best returns the highest score after a time, or zero.
func (ps peaks) best(after time.Time) (score float64) {
	for _, p := range ps {
		if time.UnixMilli(p[0]).After(after) {
			score = max(score, float64(p[1])/10)
		}
	}
	return score
}

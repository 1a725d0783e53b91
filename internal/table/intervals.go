package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// keystroke makes one from a row's two times. In a table of intervals, it holds
// the interval and the hold until [part.sumIntervals] has seen all the rows.
func (l *layout) keystroke(start, end float64) timeline.Keystroke {
	if l.start == rolePress && !l.has(roleRelease) {
		end += start
	}
	return timeline.Keystroke{Press: start, Release: end}
}

func (d *sampleBuilder) sumIntervals(toNext bool) {
	var parts []*part
	for _, p := range d.parts {
		parts = append(parts, p.sumIntervals(toNext)...)
	}
	d.parts = parts
}

// sumIntervals turns a part's intervals into times. An unknown interval starts a
// new clock, so it returns a part for each.
func (p *part) sumIntervals(toNext bool) []*part {
	if p.start == rolePress || len(p.keys) == 0 {
		return []*part{p}
	}
	// Loggers write -1 for the gap after a pause, but a flight can really be negative.
	unknown := func(interval float64) bool { return math.IsNaN(interval) || p.start == roleGap && interval < 0 }
	absent := func(k timeline.Keystroke) bool { return unknown(k.Press) || k.Press == 0 }
	// If only the last key has no interval, then each leads to the next key.
	if last := len(p.keys) - 1; toNext || slices.IndexFunc(p.keys, absent) == last {
		for i := last; i > 0; i-- {
			p.keys[i].Press = p.keys[i-1].Press
		}
	}
	var parts []*part
	from := 0
	cut := func(to int) {
		piece := &part{name: p.name, start: rolePress, broken: p.broken, keys: p.keys[from:to:to], touches: p.touches}
		if p.tags != nil {
			piece.tags = p.tags[from:to:to]
		}
		parts, from = append(parts, piece), to
	}
	if p.tags != nil {
		p.tags = append(p.tags, make([]timeline.Tag, len(p.keys)-len(p.tags))...)
	}
	hasHolds := slices.ContainsFunc(p.keys, func(k timeline.Keystroke) bool { return !math.IsNaN(k.Release) })
	previous := 0.0 // the time that the interval counts from
	for i, k := range p.keys {
		press := math.Round((previous+k.Press)*1e3) / 1e3
		if i == 0 {
			press = 0
		} else if unknown(k.Press) || math.IsNaN(press) {
			if p.name.field != "" {
				p.broken = fmt.Errorf("key %d has no interval", i+1)
			} else {
				cut(i)
			}
			press = 0
		}
		if hasHolds && isBlank(k) { // Alone in a segment, it would pass for typing without holds.
			press = math.NaN()
		}
		p.keys[i] = timeline.Keystroke{Press: press, Release: math.Round((press+k.Release)*1e3) / 1e3}
		if previous = press; p.start == roleFlight {
			previous = p.keys[i].Release
		}
	}
	cut(len(p.keys))
	return parts
}

// checkIntervals refuses intervals that are mostly missing, and gaps that are
// often negative, as only flights can be.
func (r *reader) checkIntervals(parts []*part) error {
	var negative []float64
	rows, missing := 0, 0
	for _, p := range parts {
		for i := 1; p.start != rolePress && i < len(p.keys); i++ {
			if rows++; math.IsNaN(p.keys[i].Press) {
				missing++
			} else if p.keys[i].Press < 0 && p.start == roleGap {
				negative = append(negative, p.keys[i].Press)
			}
		}
	}
	if 2*missing > rows {
		return misfit{cause: fmt.Errorf("%d of %d intervals are missing", missing, rows)}
	}
	// One value throughout is a mark for an unknown gap.
	if l := r.layout; l.has(roleGap) && 50*len(negative) > rows && slices.Min(negative) < slices.Max(negative) {
		return misfit{fmt.Errorf("%q is often negative, so it seems to count from a release, and not from a press", l.nameOf(roleGap)),
			l.columns.with(roleGap, "", "").with(roleFlight, l.nameOf(roleGap), l.mapping.options[roleGap])}
	}
	return nil
}

package touch

import "math"

const (
	maxPostures    = 4
	stretchPresses = 48.0
	// A stretch this far from every posture, in variances between sittings per
	// feature, starts a new one.
	postureApart = 1.0
)

// postures are the ways in which the owner has been seen to hold the device,
// each the mean of some stretches of typing.
type postures struct {
	stretch average // the one being typed
	presses float64 // in it
	list    [maxPostures]posture
}

type posture struct {
	stretches float64
	mean      vector
}

func (p *postures) add(residual *vector, kind int, m *Model) {
	level := *residual
	for d := range level {
		level[d] += m.overall.mean[d]
	}
	p.stretch.add(&level, stretchPresses)
	if p.presses++; p.presses < stretchPresses {
		return
	}
	for d, count := range p.stretch.count {
		if count == 0 {
			p.stretch.mean[d] = m.overall.mean[d]
		}
	}
	assigned := p.assign(&m.population.sitting, m.units(kind))
	for i := range p.list {
		p.list[i].stretches *= 1 - stretchPresses/overallSpan
	}
	assigned.stretches++
	for d, x := range p.stretch.mean {
		assigned.mean[d] += (x - assigned.mean[d]) / assigned.stretches
	}
	p.stretch, p.presses = average{}, 0
}

// assign returns the posture for the finished stretch: the nearest if it is close,
// or else an empty one. If none is empty it merges the two most alike, unless the
// stretch is nearer to a posture than they are to each other.
func (p *postures) assign(sitting *matrix, units vector) *posture {
	distance := func(a, b *vector) float64 {
		sum, count := 0.0, 0.0
		for d := range features {
			if p.stretch.count[d] > 0 {
				sum, count = sum+(a[d]-b[d])*(a[d]-b[d])/(units[d]*units[d]*sitting[d][d]), count+1
			}
		}
		return sum / max(count, 1)
	}
	var nearest, free *posture
	least := math.Inf(1)
	for i := range p.list {
		if q := &p.list[i]; q.stretches == 0 {
			free = q
		} else if d := distance(&q.mean, &p.stretch.mean); d < least {
			nearest, least = q, d
		}
	}
	if least < postureApart {
		return nearest
	}
	if free != nil {
		return free
	}
	var keep, drop *posture
	for i := range p.list {
		for j := range i {
			if d := distance(&p.list[i].mean, &p.list[j].mean); d < least {
				keep, drop, least = &p.list[j], &p.list[i], d
			}
		}
	}
	if keep == nil {
		return nearest
	}
	keep.stretches += drop.stretches
	for d, x := range drop.mean {
		keep.mean[d] += (x - keep.mean[d]) * drop.stretches / keep.stretches
	}
	*drop = posture{}
	return drop
}

package profile

import (
	"sync"

	"github.com/tactus-auth/tactus/internal/evidence"
)

// A shingle is this many consecutive events, which only a copy of the same
// recording repeats.
const shingleLength = 10

// A location says which device holds a shingle. One at the edge of a run also
// stands for the events beside it that were learnt and have since been dropped.
type location struct {
	device        *Device
	before, after int
}

// spareShingles holds empty maps, since a new one would be a third of all that an enrolment allocates.
var spareShingles = sync.Pool{New: func() any { return map[uint64]location{} }}

// addShingles adds those of a mode, by their digests.
func (p *Profile) addShingles(held map[uint64]location, mode string) {
	for _, d := range p.Devices {
		if d.Mode != mode {
			continue
		}
		previousEnd := 0
		for i, r := range d.runs {
			n, nextStart := r.Len(), d.given
			if i+1 < len(d.runs) {
				nextStart = d.runs[i+1].start
			}
			for at := 0; at+shingleLength <= n; at++ {
				l := location{device: d}
				if at == 0 {
					l.before = r.start - previousEnd
				}
				if at+shingleLength == n {
					l.after = nextStart - r.start - n
				}
				held[r.Digest(at, at+shingleLength)] = l
			}
			previousEnd = r.start + n
		}
	}
}

// mayHold rules out most input at a quarter of the cost of its shingles: any shingle
// of a run covers one of the half shingles that the run can be cut into.
func (p *Profile) mayHold(halves map[uint64]location, mode string, in evidence.Input) bool {
	const half = shingleLength / 2
	for _, d := range p.Devices {
		for _, r := range d.runs {
			for at, n := 0, r.Len(); d.Mode == mode && at+half <= n; at += half {
				halves[r.Digest(at, at+half)] = location{}
			}
		}
	}
	for _, segment := range in.Segments() {
		for at, n := 0, segment.Len(); len(halves) > 0 && at+half <= n; at++ {
			if _, ok := halves[segment.Digest(at, at+half)]; ok {
				return true
			}
		}
	}
	return false
}

// unseen returns the parts of some input that the profile has not learnt before,
// as of a log that has grown, and a device that holds some of the rest, if any does.
func (p *Profile) unseen(c evidence.Channel, mode string, in evidence.Input) (_ evidence.Input, holder *Device) {
	held := spareShingles.Get().(map[uint64]location)
	defer spareShingles.Put(held)
	defer clear(held)
	if !p.mayHold(held, mode, in) {
		return in, nil
	}
	clear(held)
	p.addShingles(held, mode)
	var parts []evidence.Input
	for _, segment := range in.Segments() {
		from := 0
		for at, n := 0, segment.Len(); at+shingleLength <= n; at++ {
			if l, ok := held[segment.Digest(at, at+shingleLength)]; ok {
				if from < at-l.before {
					parts = append(parts, segment.Slice(from, at-l.before))
				}
				from, holder = max(from, at+shingleLength+l.after), l.device
			}
		}
		parts = append(parts, segment.Slice(from, segment.Len()))
	}
	return c.Spec().Empty.Join(parts...), holder
}

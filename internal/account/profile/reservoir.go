package profile

import (
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
)

// A reservoir keeps a sample of all the input that it has been given, in runs of
// consecutive events spread over that history.
type reservoir struct {
	runs  []run
	given int // events, including those since dropped
}

type run struct {
	evidence.Input     // one segment
	start          int // the number of events given before it
}

// Len returns the number of events kept.
func (r *reservoir) Len() (n int) {
	for _, run := range r.runs {
		n += run.Len()
	}
	return n
}

func (r *reservoir) size(spec *evidence.Spec) (n int) {
	if spec.Size == nil {
		return r.Len()
	}
	for _, run := range r.runs {
		n += spec.Size(run.Input)
	}
	return n
}

func (r *reservoir) input(c evidence.Channel) evidence.Input {
	parts := make([]evidence.Input, len(r.runs))
	for i, run := range r.runs {
		parts[i] = run.Input
	}
	return c.Spec().Empty.Join(parts...)
}

func (r *reservoir) add(c evidence.Channel, in evidence.Input) {
	spec := c.Spec()
	for _, segment := range in.Segments() {
		n := segment.Len()
		pieces := (n + spec.Run - 1) / spec.Run
		for i := range pieces {
			piece := c.Anonymize(segment.Slice(i*n/pieces, (i+1)*n/pieces))
			if r.holds(piece) {
				continue // The same run twice is no more evidence than once.
			}
			r.runs = append(r.runs, run{piece, r.given})
			r.given += piece.Len()
			for r.Len() > 2*spec.PerDevice {
				r.dropRun(spec)
			}
		}
	}
}

func (r *reservoir) holds(piece evidence.Input) bool {
	n := piece.Len()
	first, all := piece.Digest(0, 1), piece.Digest(0, n)
	return slices.ContainsFunc(r.runs, func(kept run) bool {
		return kept.Len() == n && kept.Digest(0, 1) == first && kept.Digest(0, n) == all
	})
}

// dropRun drops the run whose loss leaves the smallest gap for its age. The
// newest always stays.
func (r *reservoir) dropRun(spec *evidence.Spec) {
	// Runs are spread evenly over about this many of the latest events. Older ones
	// grow sparse, so that a profile follows its owner.
	even := 4 * spec.PerDevice

	dropped, smallest, previous := 0, math.Inf(1), -spec.Run
	for i, run := range r.runs[:len(r.runs)-1] {
		if gap := float64(r.runs[i+1].start-previous) / float64(even+r.given-run.start); gap < smallest {
			dropped, smallest = i, gap
		}
		previous = run.start
	}
	r.runs = slices.Delete(r.runs, dropped, dropped+1)
}

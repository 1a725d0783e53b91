package profile

import (
	"cmp"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
)

// LearnMatch adds input that nobody vouched for, if it is a strong match, and returns
// an empty span for each device that took some. It is judged against vouched-for input
// alone, never displaces any, and makes up a third of a device at most. So no chain of
// small steps can lead a profile away from its owner.
func (p *Profile) LearnMatch(c evidence.Channel, in evidence.Input, now time.Time) (spans []history.Span) {
	for _, part := range split(c, in) {
		if d := p.learnMatch(c, part, now); d != nil {
			spans = append(spans, history.Span{Device: d.ID})
		}
	}
	return spans
}

func (p *Profile) learnMatch(c evidence.Channel, in evidence.Input, now time.Time) *Device {
	var best *Device
	probe, bestScore := NewProbe(c, in), decide.Tuning.StrongMatch
	for _, d := range p.Devices {
		if d.Mode != probe.Mode || !d.Ready() {
			continue
		}
		if r := decide.Fuse(newReference(d, d.Vouched()).weigh(probe)); r.Verdict == decide.Match && r.Score >= bestScore {
			best, bestScore = d, r.Score
		}
	}
	if best == nil {
		return nil
	}
	var added reservoir
	added.add(c, in)
	best.matched, best.matchedGiven, best.LastUsed = best.matched.Join(added.input(c)), best.matchedGiven+in.Len(), day(now)
	best.trimMatched()
	return best
}

func (d *Device) trimMatched() {
	d.matched = evidence.Tail(d.matched, min(d.Len()/2, cmp.Or(d.Channel.Spec().MaxMatched, d.Len())))
}

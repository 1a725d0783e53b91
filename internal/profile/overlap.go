package profile

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/timeline"
)

// A phrase is the times, as they are kept, of enough consecutive keystrokes that
// only a copy of the same recording repeats them.
type phrase [phraseLength][2]int64

const phraseLength = 10

func phraseOf(keys timeline.Segment) (p phrase) {
	var kept [phraseLength]timeline.Keystroke
	shift(kept[:], keys[:phraseLength])
	for i, k := range kept {
		p[i] = [2]int64{int64(k.Press), int64(k.Release)}
	}
	return p
}

// A holding says which device holds a phrase. One at the edge of a run also
// stands for the keystrokes beside it that were learnt and since thinned out.
type holding struct {
	device        *Device
	before, after int
}

func (p *Profile) phrases(mode decide.Mode) map[phrase]holding {
	held := make(map[phrase]holding, p.Keystrokes())
	for _, d := range p.Devices {
		if d.Mode != mode {
			continue
		}
		previousEnd := 0
		for i, r := range d.runs {
			end, nextStart := r.start+len(r.keys), d.given
			if i+1 < len(d.runs) {
				nextStart = d.runs[i+1].start
			}
			for at := 0; at+phraseLength <= len(r.keys); at++ {
				h := holding{device: d}
				if at == 0 {
					h.before = r.start - previousEnd
				}
				if at+phraseLength == len(r.keys) {
					h.after = nextStart - end
				}
				held[phraseOf(r.keys[at:])] = h
			}
			previousEnd = end
		}
	}
	return held
}

// unseen returns the parts of t that the profile has not learnt before, as of a
// log that has grown, and a device that holds some of the rest, if any does.
func (p *Profile) unseen(t timeline.Timeline) (fresh timeline.Timeline, holder *Device) {
	held := p.phrases(decide.ModeOf(t))
	if len(held) == 0 {
		return t, nil
	}
	fresh.TimerStep = t.TimerStep
	touches := t.Touches
	for _, segment := range t.Segments {
		from := 0 // all before it is dealt with
		keepUpTo := func(to int) {
			if from < to {
				fresh.Segments = append(fresh.Segments, segment[from:to])
				if t.Touches != nil {
					fresh.Touches = append(fresh.Touches, touches[from:to]...)
				}
			}
		}
		for at := 0; at+phraseLength <= len(segment); at++ {
			if h, ok := held[phraseOf(segment[at:])]; ok {
				keepUpTo(at - h.before)
				from, holder = max(from, at+phraseLength+h.after), h.device
			}
		}
		keepUpTo(len(segment))
		touches = touches[min(len(segment), len(touches)):]
	}
	return fresh, holder
}

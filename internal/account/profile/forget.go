package profile

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
)

// Forget takes a span out of its device, if the profile still has that. The input that
// the device learnt from matches goes too, since the span may have let it in.
func (p *Profile) Forget(span history.Span) {
	d := p.device(span.Device)
	if d == nil {
		return
	}
	d.runs = slices.DeleteFunc(d.runs, func(r run) bool { return span.From <= r.start && r.start < span.To })
	d.forgotten += span.To - span.From
	if d.matched, d.matchedGiven = d.Channel.Spec().Empty, 0; len(d.runs) == 0 {
		p.removeDevice(d.ID)
	}
}

// NoteMatch sets the day on which the devices of some input that matched were last
// used, and reports whether that changed anything.
func (p *Profile) NoteMatch(c evidence.Channel, in evidence.Input, now time.Time) (changed bool) {
	earlier := func(d *Device) bool { return d != nil && d.LastUsed.Before(day(now)) }
	for _, part := range split(c, in) {
		mode, unusable := c.Mode(part)
		// Finding the device is costly, and is needless for the rest of the day.
		if unusable != "" || part.Len() < c.Spec().MinJudged || !slices.ContainsFunc(p.Devices, func(d *Device) bool { return d.Mode == mode && earlier(d) }) {
			continue
		}
		if d := p.deviceOf(c, mode, part); earlier(d) {
			d.LastUsed, changed = day(now), true
			p.removeDevice(d.ID)
			p.Devices = append(p.Devices, d)
		}
	}
	return changed
}

// AllUsed returns the last day, up to now, since which every device that judges has been used.
// On that day [Profile.NoteMatch] changes nothing.
func (p *Profile) AllUsed(now time.Time) time.Time {
	since := day(now)
	for _, d := range p.Devices {
		if d.Channel.Judges() && d.LastUsed.Before(since) {
			since = d.LastUsed
		}
	}
	return since
}

package profile

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
)

// A Source identifies a live session.
type Source int64

// An update is what a live session has learnt of one device. It counts as part of
// the profile, but displaces nothing until it is committed, so rolling it back
// restores the profile exactly.
type update struct {
	*Device
	source Source

	// provisional marks the session's latest input, which it is still judging.
	provisional bool
}

// Update adds accepted input to a source's updates, and puts provisional input in
// the place of any that the source gave before in that channel. Either may be
// empty. Without mayAdd, input is left out unless it is from a device that is ready.
func (p *Profile) Update(source Source, c evidence.Channel, accepted, provisional evidence.Input, mayAdd bool, now time.Time) {
	p.drop(func(u update) bool { return u.source == source && u.provisional && u.Channel.Spec() == c.Spec() })
	for i, in := range []evidence.Input{accepted, provisional} {
		for _, part := range split(c, in) {
			p.update(source, c, part, i == 1, mayAdd, now)
		}
	}
}

func (p *Profile) update(source Source, c evidence.Channel, in evidence.Input, provisional, mayAdd bool, now time.Time) {
	mode, unusable := c.Mode(in)
	if in.Len() == 0 || unusable != "" {
		return
	}
	known := p.Merged().deviceOf(c, mode, in)
	if !mayAdd && (known == nil || !known.Ready()) {
		return
	}
	u := update{newDevice(p.LastID+1, c, mode), source, provisional}
	if u.Added = minute(now); known != nil {
		u.ID = known.ID
	}
	if at := slices.IndexFunc(p.updates, func(old update) bool {
		return old.source == source && old.ID == u.ID && old.provisional == u.provisional
	}); at >= 0 {
		u = p.updates[at]
	} else {
		p.updates, p.LastID = append(p.updates, u), max(p.LastID, u.ID)
	}
	u.LastUsed = day(now)
	for u.add(c, in); u.Len() > c.Spec().PerDevice; {
		u.dropRun(c.Spec())
	}
}

// Rollback takes back a source's updates.
func (p *Profile) Rollback(source Source) {
	p.drop(func(u update) bool { return u.source == source })
}

// Commit makes a source's updates permanent, and returns what [Profile.Forget] needs to undo that.
func (p *Profile) Commit(source Source) (spans []history.Span) {
	for _, u := range p.updates {
		if u.source != source {
			continue
		}
		if span := p.apply(u); span.To > span.From {
			spans = append(spans, span)
		}
	}
	p.Rollback(source)
	return spans
}

// drop frees the newest ID along with its last update, or a device would get
// another each time that its provisional input is replaced.
func (p *Profile) drop(unwanted func(update) bool) {
	hasNewest := func(u update) bool { return u.ID == p.LastID }
	had := slices.ContainsFunc(p.updates, hasNewest)
	p.updates = slices.DeleteFunc(p.updates, unwanted)
	if had && !slices.ContainsFunc(p.updates, hasNewest) && p.device(p.LastID) == nil {
		p.LastID--
	}
}

// Updates reports whether a source has an update for a device.
func (p *Profile) Updates(source Source, device int) bool {
	return slices.ContainsFunc(p.updates, func(u update) bool { return u.source == source && u.ID == device })
}

// Merged returns the profile as it would be if every update were committed. The
// caller must not change it.
func (p *Profile) Merged() *Profile { return p.mergedBut(func(update) bool { return false }) }

func (p *Profile) mergedBut(skip func(update) bool) *Profile {
	if len(p.updates) == 0 {
		return p
	}
	merged := &Profile{LastID: p.LastID, known: p.known}
	for _, d := range p.Devices {
		clone := *d
		clone.runs = slices.Clone(d.runs)
		merged.Devices = append(merged.Devices, &clone)
	}
	for _, u := range p.updates {
		if !skip(u) {
			merged.apply(u)
		}
	}
	return merged
}

func (p *Profile) apply(u update) history.Span {
	d := p.device(u.ID)
	if d == nil {
		d = newDevice(u.ID, u.Channel, u.Mode)
		d.Added = u.Added
	}
	from := d.given
	p.add(d, u.Vouched(), u.LastUsed)
	d.given += u.given - u.Len()
	return history.Span{Device: d.ID, From: from, To: d.given}
}

// TemplateFor returns the template that judges a source's own next input, and so
// leaves out its provisional input. With selfEnrolled, its accepted input is also
// a reference by itself, so that whoever gave it matches even if the rest of the
// profile would outweigh them.
func (p *Profile) TemplateFor(source Source, selfEnrolled bool) Template {
	t := p.mergedBut(func(u update) bool { return u.source == source && u.provisional }).Template()
	for _, u := range p.updates {
		if selfEnrolled && u.source == source && !u.provisional && u.Ready() {
			t = append(t, p.reference(u.Device))
		}
	}
	return t
}

package profile

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// An Outline is what a list of accounts shows of a device. It is cached with the
// template, so that a list need not read profiles.
type Outline struct {
	ID              int
	Channel         evidence.Channel
	Mode            string
	Added, LastUsed time.Time

	Learnt, Vouched, Kept int // events

	// Event is the binary form of the input, in a channel whose devices are each one event.
	Event []byte
}

// Ready is [Device.Ready].
func (o Outline) Ready() bool { return o.Vouched >= o.Channel.Spec().MinProfile }

// Outline returns the device's outline.
func (d *Device) Outline() Outline {
	o := Outline{
		ID: d.ID, Channel: d.Channel, Mode: d.Mode, Added: d.Added, LastUsed: d.LastUsed,
		Learnt: d.Learnt(), Vouched: d.Len(), Kept: d.Len() + d.matched.Len(),
	}
	if d.Channel.Spec().PerDevice == 1 {
		o.Event, _ = d.Kept().AppendBinary(nil) // Storing the profile reports any error.
	}
	return o
}

// ByID returns the devices of p with all its updates, in order of ID.
func (p *Profile) ByID() []*Device {
	return slices.SortedFunc(slices.Values(p.Merged().Devices), func(a, b *Device) int { return a.ID - b.ID })
}

// Outlines returns those of [Profile.ByID] in their binary form.
func (p *Profile) Outlines(channels evidence.Channels) (data []byte) {
	modes := appendModes(nil, channels)
	for _, d := range p.ByID() {
		o := d.Outline()
		data = varint.AppendNumbers(data, o.ID, o.Learnt, o.Vouched, o.Kept, toMinutes(o.Added), toMinutes(o.LastUsed), slices.Index(modes, o.Mode))
		data = varint.AppendBytes(data, o.Event)
	}
	return data
}

// ParseOutlines reads what [Profile.Outlines] wrote with the same channels.
func ParseOutlines(channels evidence.Channels, data []byte) (outlines []Outline, _ error) {
	in := varint.Reader{Rest: data}
	for len(in.Rest) > 0 {
		o := Outline{ID: in.Number(), Learnt: in.Number(), Vouched: in.Number(), Kept: in.Number(), Added: fromMinutes(in.Number()), LastUsed: fromMinutes(in.Number())}
		o.Channel, o.Mode = parseMode(channels, &in)
		o.Event = in.Bytes()
		outlines = append(outlines, o)
	}
	if in.Failed {
		return nil, errDamagedCache
	}
	return outlines, nil
}

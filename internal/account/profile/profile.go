// Package profile keeps what Tactus knows of one person: a bounded sample of
// their input on each of their devices, in any channel. Templates are made from
// it when needed, so a profile outlives any model.
package profile

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
)

// A Profile is one person's input. The zero value is an empty one.
type Profile struct {
	Devices []*Device // the one used longest ago comes first
	LastID  int       // the highest ever given to a device

	// Sketches are the caller's means of knowing enrolled input again, including
	// what no device has room for.
	Sketches []byte

	updates []update
	known   []known // references that need not be made again
}

// A Device is a profile's input from one device, in one mode of one channel.
type Device struct {
	ID        int
	Channel   evidence.Channel
	Mode      string
	Added     time.Time // to the minute, or zero if an earlier version added it
	LastUsed  time.Time // to the day
	reservoir           // of input that was vouched for

	matched      evidence.Input // the latest that was learnt from matches alone
	matchedGiven int

	forgotten int // of the events that the reservoir was given
}

func newDevice(id int, c evidence.Channel, mode string) *Device {
	return &Device{ID: id, Channel: c, Mode: mode, matched: c.Spec().Empty}
}

// Ready reports whether the device has enough input to be judged against.
func (d *Device) Ready() bool { return d.Len() >= d.Channel.Spec().MinProfile }

// Vouched returns the input that is kept of what the owner was known to give.
func (d *Device) Vouched() evidence.Input { return d.input(d.Channel) }

// Kept returns that, followed by the input from matches.
func (d *Device) Kept() evidence.Input { return d.Vouched().Join(d.matched) }

// Learnt returns the number of events ever added, and not forgotten.
func (d *Device) Learnt() int { return d.given - d.forgotten + d.matchedGiven }

// Learn adds the owner's input to the device that it seems to come from, or else
// to a new one, and returns that device. The input must be usable and not empty.
// Any of it that the profile has learnt before is no more evidence, and is left out.
func (p *Profile) Learn(c evidence.Channel, in evidence.Input, now time.Time) (last *Device) {
	for _, part := range split(c, in) {
		last = p.learn(c, part, now)
	}
	return last
}

func (p *Profile) learn(c evidence.Channel, in evidence.Input, now time.Time) *Device {
	mode, _ := c.Mode(in)
	unseen, holder := p.unseen(c, mode, in)
	if unseen.Len() == 0 {
		return holder
	}
	id := p.LastID + 1
	if known := p.Merged().deviceOf(c, mode, in); known != nil {
		id = known.ID
	}
	d := newDevice(id, c, mode)
	d.Added = minute(now)
	return p.add(d, unseen, now)
}

// add puts input in the device that has d's ID, or in d if there is none.
func (p *Profile) add(d *Device, in evidence.Input, used time.Time) *Device {
	d = cmp.Or(p.device(d.ID), d)
	if day(used).After(d.LastUsed) {
		d.LastUsed = day(used)
	}
	d.add(d.Channel, in)
	p.removeDevice(d.ID)
	p.Devices, p.LastID = append(p.Devices, d), max(p.LastID, d.ID)
	p.dropOtherVersions(d)
	p.trim(d.Channel.Spec())
	return d
}

func day(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

func minute(t time.Time) time.Time { return t.UTC().Truncate(time.Minute) }

func (p *Profile) device(id int) *Device {
	for _, d := range p.Devices {
		if d.ID == id {
			return d
		}
	}
	return nil
}

// Remove forgets a device, and reports whether the profile had it.
func (p *Profile) Remove(id int) bool {
	before := len(p.Devices) + len(p.updates)
	p.removeDevice(id)
	p.known = nil // They share memory with the device's own.
	p.updates = slices.DeleteFunc(p.updates, func(u update) bool { return u.ID == id })
	return len(p.Devices)+len(p.updates) < before
}

func (p *Profile) removeDevice(id int) {
	p.Devices = slices.DeleteFunc(p.Devices, func(d *Device) bool { return d.ID == id })
}

// deviceOf returns the likeliest device in a mode that the input does not rule
// out, or nil. Input that shows no device goes to the one last used.
func (p *Profile) deviceOf(c evidence.Channel, mode string, in evidence.Input) (best *Device) {
	probe, bestScore := sync.OnceValue(func() Probe { return NewProbe(c, in) }), 0.0
	for _, d := range slices.Backward(p.Devices) {
		if d.Mode != mode {
			continue
		}
		if group := c.Spec().Group; group != nil {
			if d.group() == group(in) {
				return d
			}
			continue
		}
		r := decide.Fuse(p.reference(d).weigh(probe()))
		score := r.Device.Score
		if c.Spec().Confounded {
			score = r.Score
		}
		if score > decide.Tuning.DeviceMismatch && (best == nil || score > bestScore) {
			best, bestScore = d, score
		}
	}
	return best
}

// trim keeps the devices of one unit within its bounds.
func (p *Profile) trim(spec *evidence.Spec) {
	devices := slices.DeleteFunc(slices.Clone(p.Devices), func(d *Device) bool { return d.Channel.Spec().Unit != spec.Unit })
	for {
		total := 0
		for _, d := range devices {
			total += d.size(spec)
		}
		switch fullest := slices.MaxFunc(devices, func(a, b *Device) int { return cmp.Compare(a.Len(), b.Len()) }); {
		case len(devices) > spec.Devices, total > spec.Total && fullest.Len() <= spec.MinProfile:
			// A device with too little input to judge against goes before any other.
			i := max(slices.IndexFunc(devices[:len(devices)-1], func(d *Device) bool { return !d.Ready() }), 0)
			p.removeDevice(devices[i].ID)
			devices = slices.Delete(devices, i, i+1)
		case fullest.Len() > spec.PerDevice, total > spec.Total:
			fullest.dropRun(spec)
			fullest.trimMatched()
		default:
			return
		}
	}
}

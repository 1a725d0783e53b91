package profile

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
)

// split cuts input into parts that each belong to one device.
func split(c evidence.Channel, in evidence.Input) []evidence.Input {
	if c.Spec().Group != nil {
		return in.Segments()
	}
	return []evidence.Input{in}
}

func (d *Device) group() evidence.Group {
	if d.Channel.Spec().Group == nil || len(d.runs) == 0 {
		return evidence.Group{}
	}
	return d.Channel.Spec().Group(d.runs[0].Input)
}

// dropOtherVersions follows an addition to d, and acts once d is more than just ready.
// So that many events in a row replace an old version, and one event of the old
// version ends such a run.
func (p *Profile) dropOtherVersions(d *Device) {
	if d.Len() <= d.Channel.Spec().MinProfile {
		return
	}
	kept := d.group()
	p.Devices = slices.DeleteFunc(p.Devices, func(other *Device) bool {
		return other.group().Name == kept.Name && other.group().Version != kept.Version
	})
}

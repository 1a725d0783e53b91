package profile

import "github.com/tactus-auth/tactus/internal/evidence"

// A known reference was made from the input that has a digest.
type known struct {
	reference
	digest uint64
}

// digest identifies all that the device keeps.
func (d *Device) digest() (digest uint64) {
	add := func(segment evidence.Input) { digest = 31*digest + segment.Digest(0, segment.Len()) }
	for _, r := range d.runs {
		add(r.Input)
	}
	for _, segment := range d.matched.Segments() {
		add(segment)
	}
	return digest
}

// Reuse gives p its template as it now stands. Making a device's reference is most of
// the work of learning, and p is then spared that for each device until it changes.
func (p *Profile) Reuse(t Template) {
	for _, d := range p.Merged().Devices {
		if !d.Ready() || len(t) == 0 {
			continue
		}
		if !t[0].partial {
			p.known = append(p.known, known{t[0], d.digest()})
		}
		t = t[1:]
	}
}

func (p *Profile) reference(d *Device) reference {
	for _, k := range p.known {
		if k.mode == d.Mode && k.count == d.Len()+d.matched.Len() && k.digest == d.digest() {
			return k.reference
		}
	}
	return newReference(d, d.Kept())
}

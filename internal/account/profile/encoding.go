package profile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// A stored profile is this byte, and then packed parts: all the numbers, the
// sketches, and the planes of all the input.
const format = 2

var errDamaged = errors.New("the profile is damaged")

// MarshalBinary returns the profile's stored form.
func (p *Profile) MarshalBinary() (_ []byte, errs error) {
	room := encoders.Get().(*encoder)
	defer room.release()
	inputs := room.inputs[:0]
	numbers := varint.AppendNumbers(nil, p.LastID, len(p.Devices), len(p.updates))
	write := func(d *Device) {
		numbers = varint.AppendBytes(varint.AppendNumbers(numbers, d.ID, d.given, d.matchedGiven), d.Mode)
		numbers = varint.AppendNumbers(binary.AppendUvarint(numbers, uint64(d.LastUsed.Unix())), len(d.runs))
		for _, r := range d.runs {
			numbers = varint.AppendNumbers(numbers, r.start)
		}
		for _, in := range []evidence.Input{d.Vouched(), d.matched} {
			longer, err := in.AppendBinary(inputs)
			numbers, inputs, errs = varint.AppendNumbers(numbers, len(longer)-len(inputs)), longer, errors.Join(errs, err)
		}
	}
	for _, d := range p.Devices {
		write(d)
	}
	for _, u := range p.updates {
		provisional := 0
		if u.provisional {
			provisional = 1
		}
		numbers = varint.AppendNumbers(binary.AppendUvarint(numbers, uint64(u.source)), provisional)
		write(u.Device)
	}
	for _, d := range p.stored() { // These come last, since the first release has none.
		numbers = varint.AppendNumbers(numbers, toMinutes(d.Added), d.forgotten)
	}
	splitPlanes(&room.planes, inputs)
	room.inputs, room.packed = inputs, appendPacked(append(room.packed[:0], format), append([][]byte{numbers, p.Sketches}, room.planes[:]...)...)
	return slices.Clone(room.packed), errs
}

// An encoder is the room in which a stored form is put together.
type encoder struct {
	inputs, packed []byte
	planes         [planes][]byte
}

// release wipes the room, since a busy server would keep it past any erasure.
func (e *encoder) release() {
	for _, b := range append(e.planes[:], e.inputs, e.packed) {
		clear(b)
	}
	encoders.Put(e)
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// toMinutes counts from 1970, and gives zero for the zero time.
func toMinutes(t time.Time) int { return int(max(t.Unix()/60, 0)) }

func fromMinutes(minutes int) time.Time {
	if minutes == 0 {
		return time.Time{}
	}
	return time.Unix(60*int64(minutes), 0).UTC()
}

// stored returns the devices, and then those of the updates.
func (p *Profile) stored() []*Device {
	all := slices.Clone(p.Devices)
	for _, u := range p.updates {
		all = append(all, u.Device)
	}
	return all
}

// Parse reads a profile's stored form. No bytes make an empty profile.
func Parse(channels evidence.Channels, data []byte) (*Profile, error) {
	if len(data) == 0 {
		return &Profile{}, nil
	}
	if data[0] != format {
		return nil, fmt.Errorf("the profile is in format %d, which this version of Tactus does not read", data[0])
	}
	parts, ok := unpack(data[1:], 2+planes)
	if !ok {
		return nil, errDamaged
	}
	numbers, inputs := &varint.Reader{Rest: parts[0]}, &varint.Reader{Rest: joinPlanes([planes][]byte(parts[2:]))}
	p := &Profile{LastID: numbers.Number(), Sketches: parts[1]}
	devices, updates := numbers.Count(), numbers.Count()
	for range devices {
		d, err := parseDevice(channels, numbers, inputs)
		if err != nil {
			return nil, err
		}
		p.Devices = append(p.Devices, d)
	}
	for range updates {
		source, provisional := Source(numbers.UpTo(math.MaxUint64)), numbers.Number() == 1
		d, err := parseDevice(channels, numbers, inputs)
		if err != nil {
			return nil, err
		}
		p.updates = append(p.updates, update{d, source, provisional})
	}
	if len(numbers.Rest) > 0 {
		for _, d := range p.stored() {
			d.Added, d.forgotten = fromMinutes(numbers.Number()), numbers.Number()
		}
	}
	if numbers.Failed {
		return nil, errDamaged
	}
	return p, nil
}

func parseDevice(channels evidence.Channels, numbers, inputs *varint.Reader) (*Device, error) {
	d := &Device{ID: numbers.Number(), reservoir: reservoir{given: numbers.Number()}, matchedGiven: numbers.Number(), Mode: string(numbers.Bytes())}
	if d.Channel = channels.WithMode(d.Mode); d.Channel == nil {
		return nil, fmt.Errorf("%w, or its mode %q needs a later version of Tactus", errDamaged, d.Mode)
	}
	d.LastUsed = time.Unix(int64(numbers.UpTo(math.MaxUint64)), 0).UTC()
	for range numbers.Count() {
		d.runs = append(d.runs, run{start: numbers.Number()})
	}
	vouched, err := d.Channel.Parse(inputs.Take(numbers.Number()))
	if err == nil {
		d.matched, err = d.Channel.Parse(inputs.Take(numbers.Number()))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	segments := vouched.Segments()
	if len(segments) != len(d.runs) {
		return nil, errDamaged
	}
	for i, segment := range segments {
		d.runs[i].Input = segment
	}
	return d, nil
}

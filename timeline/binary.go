package timeline

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// The binary form is a version byte and then varints:
//
//	timer step, tick, number of segments
//	for each segment: number of keystrokes, first press (signed)
//	  for each keystroke: time since the last press, hold
//
// The timer step is a float64 with its bytes reversed, which keeps round numbers
// short. The tick and first presses are in microseconds, and the rest in ticks.
//
// Typing with touches has its own version, and ends with their values as float32s.
const (
	binaryVersion   = 1
	touchedVersion  = 2
	maxMicroseconds = MaxTime * 1000
)

var errDamaged = errors.New("timeline: the binary form is damaged")

// AppendBinary appends a compact form of t, with times rounded to the
// microsecond. Typing stamped in whole milliseconds takes 3 to 4 bytes a
// keystroke. It fails if [Timeline.Check] does.
func (t Timeline) AppendBinary(b []byte) ([]byte, error) {
	if err := t.Check(); err != nil {
		return b, err
	}
	version := byte(binaryVersion)
	if len(t.Touches) > 0 {
		version = touchedVersion
	}
	b = binary.AppendUvarint(append(slices.Grow(b, 4*t.Len()), version), bits.ReverseBytes64(math.Float64bits(t.TimerStep)))

	// The tick is the greatest that divides every time. The first few nearly always settle it.
	for tick := int64(0); ; {
		longer, misfit := t.appendTimes(b, tick)
		if misfit == 0 {
			b = longer
			break
		}
		tick = gcd(tick, misfit)
	}
	for _, touch := range t.Touches {
		for _, v := range touch.Values() {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(v))
		}
	}
	return b, nil
}

// appendTimes appends the tick and the segments, or else returns a time that is no multiple of the tick.
func (t Timeline) appendTimes(b []byte, tick int64) (_ []byte, misfit int64) {
	divisor := max(tick, 1)
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(divisor)), uint64(len(t.Segments)))
	for _, segment := range t.Segments {
		if b = binary.AppendUvarint(b, uint64(len(segment))); len(segment) == 0 {
			continue
		}
		last := microseconds(segment[0].Press)
		b = binary.AppendVarint(b, last)
		for _, k := range segment {
			press := microseconds(k.Press)
			gap, hold := press-last, microseconds(k.Release)-press
			gapTicks, holdTicks := gap/divisor, hold/divisor
			if gapTicks*tick != gap || holdTicks*tick != hold {
				return nil, gcd(gap, hold)
			}
			b, last = binary.AppendUvarint(binary.AppendUvarint(b, uint64(gapTicks)), uint64(holdTicks)), press
		}
	}
	return b, 0
}

// MarshalBinary returns the form that [Timeline.AppendBinary] appends.
func (t Timeline) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// UnmarshalBinary sets t from all of data, or fails and leaves t unchanged.
func (t *Timeline) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return errDamaged
	}
	if data[0] != binaryVersion && data[0] != touchedVersion {
		return fmt.Errorf("timeline: unknown binary version %d", data[0])
	}
	d := varint.Reader{Rest: data[1:]}
	decoded := Timeline{TimerStep: math.Float64frombits(bits.ReverseBytes64(d.UpTo(math.MaxUint64)))}
	tick := max(d.UpTo(2*maxMicroseconds), 1)
	longest := 2 * maxMicroseconds / tick
	for range d.Count() {
		segment := make(Segment, d.UpTo(uint64(len(d.Rest)/2)))
		var press int64
		if len(segment) > 0 {
			zigzag := d.UpTo(2 * maxMicroseconds)
			press = int64(zigzag>>1) ^ -int64(zigzag&1)
		}
		for i := range segment {
			press += int64(d.UpTo(longest) * tick)
			release := press + int64(d.UpTo(longest)*tick)
			if d.Failed || release > maxMicroseconds {
				return errDamaged
			}
			segment[i] = Keystroke{milliseconds(press), milliseconds(release)}
		}
		decoded.Segments = append(decoded.Segments, segment)
	}
	if data[0] == touchedVersion {
		decoded.Touches = readTouches(&d, decoded.Len())
	}
	if d.Failed || len(d.Rest) > 0 || !possibleStep(decoded.TimerStep) {
		return errDamaged
	}
	*t = decoded
	return nil
}

// readTouches reads all that is left as n touches.
func readTouches(d *varint.Reader, n int) []Touch {
	if n == 0 || len(d.Rest) != 4*TouchValues*n {
		d.Failed = true
		return nil
	}
	touches := make([]Touch, n)
	for i := range touches {
		var values [TouchValues]float32
		for j := range values {
			values[j], d.Rest = math.Float32frombits(binary.LittleEndian.Uint32(d.Rest)), d.Rest[4:]
		}
		touches[i] = TouchOf(values)
	}
	d.Failed = d.Failed || CheckTouches(touches, n) != nil
	return touches
}

func possibleStep(step float64) bool { return step >= 0 && step <= MaxTime }

// microseconds converts the fraction apart, since a calendar time in
// microseconds leaves a float64 no bits to round with.
func microseconds(ms float64) int64 {
	whole := math.Floor(ms)
	return int64(whole)*1000 + int64((ms-whole)*1000+0.5)
}

func milliseconds(us int64) float64 {
	if max(us, -us) < 1<<53 {
		return float64(us) / 1000
	}
	return float64(us/1000) + float64(us%1000)/1000
}

func gcd(a, b int64) int64 {
	for a != 0 {
		a, b = b%a, a
	}
	return b
}

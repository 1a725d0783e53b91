package table

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// offsetKey stands for any key, in a table of touches that are offsets already.
// Its centre keeps them away from (0, 0), which means no position.
var offsetKey = touch.Key{Name: "(offset)", X: 2, Y: 2, Width: 1, Height: 1}

// InPixels reports whether the touch has a key and a place on the screen.
func (t Touch) InPixels() bool {
	return t.Key != "" && t.Key != offsetKey.Name && !math.IsNaN(t.X+t.Y)
}

// Keyless returns a sample's timeline with its touches as a page would send
// them: scaled by the key, blurred, and with no key named. The same sample is
// always blurred alike. Without offsets, the keys' centres are not relied on.
func (keys Keys) Keyless(s Sample, offsets bool) timeline.Timeline {
	t := s.Timeline
	if len(s.Touches) == 0 || len(s.Touches) != t.Len() {
		return t
	}
	moves := s.moves()
	pressure := sensorOf(s.Touches, func(t Touch) float64 { return t.Pressure })
	size := sensorOf(s.Touches, func(t Touch) float64 { return t.Size })
	rng := rand.New(rand.NewPCG(1, uint64(t.Len())))
	for i, k := range slices.Concat(t.Segments...) {
		at, p := s.Touches[i], touch.Unmeasured()
		if key := keys[at.Key]; at.Key == offsetKey.Name {
			p.X, p.Y = at.X-offsetKey.X, at.Y-offsetKey.Y
		} else if at.InPixels() {
			if offsets {
				p.X, p.Y = (at.X-key.X)/key.Width, (at.Y-key.Y)/key.Height
			}
			if len(moves) > 0 {
				events := tapOf(key, k, at, moves).Events
				lift := events[len(events)-1]
				p.DriftX, p.DriftY = (lift.X-at.X)/key.Width, (lift.Y-at.Y)/key.Height
			}
		}
		p = p.Blurred(rng)
		t.Touches = append(t.Touches, timeline.Touch{
			X: float32(p.X), Y: float32(p.Y), Pressure: pressure(at), Size: size(at), DriftX: float32(p.DriftX), DriftY: float32(p.DriftY),
		})
	}
	return t
}

// sensorOf wraps read so that it gives NaN if the sensor is constant, as a
// missing one is.
func sensorOf(touches []Touch, read func(Touch) float64) func(Touch) float32 {
	least, most := math.Inf(1), 0.0
	for _, t := range touches {
		if reading := read(t); reading > 0 {
			least, most = min(least, reading), max(most, reading)
		}
	}
	return func(t Touch) float32 {
		if least < most && read(t) > 0 {
			return float32(read(t))
		}
		return float32(math.NaN())
	}
}

// SetKeyless makes typing the sample's input, as [Keys.Keyless] would read it
// back. Drift has no column, and is left out.
func (s *Sample) SetKeyless(typing timeline.Timeline) {
	nan := math.NaN()
	s.Timeline, s.Touches = typing, nil
	s.Timeline.Touches = nil
	for _, t := range typing.Touches {
		at := Touch{offsetKey.Name, offsetKey.X + float64(t.X), offsetKey.Y + float64(t.Y), float64(t.Pressure), float64(t.Size), nan, nan, nan}
		if math.IsNaN(at.X + at.Y) {
			at.Key, at.X, at.Y = "", offsetKey.X, offsetKey.Y
		}
		s.Touches = append(s.Touches, at)
	}
}

package touch

import "math"

// A sensor counts as missing until it has given two different readings: devices
// without one report a constant, such as 0.5 or 1.
type sensor struct {
	first  float64
	varies bool
}

// readings summarise a sensor's values during one press.
type readings struct{ first, last, least, most float64 }

func (s *readings) add(reading float64, from *sensor) {
	if measured := reading > 0 && reading <= math.MaxFloat32; !measured {
		return
	}
	if from.first == 0 {
		from.first = reading
	}
	from.varies = from.varies || reading != from.first
	if s.first == 0 {
		s.first, s.least = reading, reading
	}
	s.last, s.least, s.most = reading, min(s.least, reading), max(s.most, reading)
}

func (s readings) measures(from sensor) (first, change, spread float64) {
	if !from.varies || s.first == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	return s.first, (s.last - s.first) / s.most, (s.most - s.least) / s.most
}

// A pose is the device's pitch and roll, now and when it was calibrated.
type pose struct {
	angles, zero             [2]float64
	seen, varies, calibrated bool
}

func (p *pose) gravity(x, y, z float64) {
	angles := [2]float64{math.Atan2(y, z), math.Atan2(-x, math.Hypot(y, z))}
	if known(angles[0]) && known(angles[1]) {
		p.varies = p.varies || p.seen && angles != p.angles
		p.angles, p.seen = angles, true
	}
}

func (p *pose) tilt() (pitch, roll float64) {
	if !p.varies || !p.calibrated {
		return math.NaN(), math.NaN()
	}
	return math.Remainder(p.angles[0]-p.zero[0], 2*math.Pi), p.angles[1] - p.zero[1]
}

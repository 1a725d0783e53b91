package simulate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// Periods, in milliseconds, of clocks that many computers share.
const (
	WindowsTick  = 15.625
	DisplayFrame = 1000.0 / 60
)

// A Device is the path from a finger to a timestamp, in the order that an
// event travels it. Times are in milliseconds, and zero leaves a stage out.
type Device struct {
	Scan         float64 // period at which the keyboard reads its keys
	ReleaseDelay float64 // how much longer a release is debounced than a press
	Spacing      float64 // least time between two reports on the wire
	Poll         float64 // period at which the host asks for reports

	PressJitter   float64 // mean of the random wait before a press is timestamped
	ReleaseJitter float64 // the same for a release
	StallRate     float64 // share of events that also wait for a busy page
	Handling      float64 // how long a press keeps the page from timestamping the next event
	Lag           float64 // the same for every event, on a page too slow to keep up

	Tick  float64 // step of the clock that timestamps events
	Frame float64 // period of the repaints after a press, each of which corrects that clock
}

// RandomDevice draws a keyboard and computer from a mix like that of the web.
func RandomDevice(rng *rand.Rand) Device {
	chance := func(p float64) bool { return rng.Float64() < p }
	between := func(lo, hi float64) float64 { return lo * math.Pow(hi/lo, rng.Float64()) }
	oneOf := func(periods ...float64) float64 { return periods[rng.IntN(len(periods))] }
	skewed := func(period float64) float64 { return period * (1 + rng.NormFloat64()*between(1e-5, 1e-3)) }

	var d Device
	if chance(0.5) {
		d.Scan = between(1.5, 20)
	} else if roundPeriod := chance(0.5); roundPeriod {
		d.Scan = skewed(oneOf(2, 3, 4, 5, 5, 6, 8, 10, 12, 15, 16))
	}
	if chance(0.4) {
		d.ReleaseDelay = between(0.5, 10)
	}
	if chance(0.5) {
		d.Spacing = between(1, 12)
	}
	if chance(0.65) {
		d.Poll = skewed(oneOf(1, 2, 4, 4, 8, 8, 8, 8, 8, 8, 10, 11.25, 16, 16, DisplayFrame))
	}

	d.PressJitter = between(0.05, 0.8)
	d.ReleaseJitter = d.PressJitter
	if stampedInHandler := chance(0.6); stampedInHandler {
		d.PressJitter = between(0.2, 3)
		d.ReleaseJitter = d.PressJitter * between(0.5, 1.5)
		d.StallRate = between(0.002, 0.1)
		d.Handling = between(0.3, 10)
	}

	switch {
	case chance(0.1):
		d.Tick = oneOf(WindowsTick, WindowsTick, 15.6, DisplayFrame)
	case chance(0.08):
		d.Tick, d.Frame = oneOf(WindowsTick, 15.6), skewed(DisplayFrame)
	}
	return d
}

// LaggingDevice draws a device whose events queue up before they are timestamped,
// which distorts holds and overlaps far more than any clock does.
func LaggingDevice(rng *rand.Rand) Device {
	d := RandomDevice(rng)
	d.Lag = 15 + 50*(rng.Float64()+rng.Float64())
	return d
}

// Record returns the whole-millisecond timestamps that d gives to the true
// times in t. Each call starts the device's clocks at new phases.
func (d Device) Record(rng *rand.Rand, t timeline.Timeline) timeline.Timeline {
	recorded := t.Map(func(k timeline.Keystroke) timeline.Keystroke { return k })
	for _, segment := range recorded.Segments {
		d.timestamp(rng, segment)
	}
	return recorded
}

// event is a press or a release on its way through a device.
type event struct {
	time  *float64
	press bool
}

const meanStall = 12

func (d Device) timestamp(rng *rand.Rand, segment timeline.Segment) {
	start := func(period float64) clock { return clock{period, rng.Float64() * period} }
	scan, poll, tick, frame := start(d.Scan), start(d.Poll), start(d.Tick), start(d.Frame)

	events := make([]event, 0, 2*len(segment))
	for i := range segment {
		k := &segment[i]
		k.Press, k.Release = scan.next(k.Press), scan.next(max(k.Press, k.Release))+d.ReleaseDelay
		events = append(events, event{&k.Press, true}, event{&k.Release, false})
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(*a.time, *b.time) })

	wireFree, pageFree, timestamped := math.Inf(-1), math.Inf(-1), math.Inf(-1)
	for _, e := range events {
		now := poll.next(max(*e.time, wireFree))
		wireFree = now + d.Spacing

		jitter, handling := d.ReleaseJitter, 0.0
		if e.press {
			jitter, handling = d.PressJitter, d.Handling
		}
		if rng.Float64() < d.StallRate {
			jitter += meanStall
		}
		now = max(now+jitter*rng.ExpFloat64(), pageFree)
		pageFree = now + handling*(0.5+rng.Float64())
		if d.Lag > 0 {
			pageFree += d.Lag * (0.85 + 0.15*rng.ExpFloat64())
		}

		timestamped = max(timestamped, math.Floor(tick.next(now)))
		*e.time = timestamped
		if e.press && d.Frame > 0 {
			tick.phase = frame.next(now)
		}
	}
}

// clock ticks every period, once at phase. With no period it is continuous.
type clock struct{ period, phase float64 }

// next returns the first tick at or after t.
func (c clock) next(t float64) float64 {
	if c.period == 0 {
		return t
	}
	return c.phase + c.period*math.Ceil((t-c.phase)/c.period)
}

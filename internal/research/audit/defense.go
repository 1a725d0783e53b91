package audit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// A Method is a way to hide the timing of keys. Each holds events back.
type Method string

// The methods.
const (
	None   Method = "none"
	Round  Method = "round"  // until the next tick of a coarse timer
	Jitter Method = "jitter" // for a random time, so that they may change places
	Delay  Method = "delay"  // for a random time that keeps their order, as kloak does
)

// A Defense is a method and the longest that it holds an event, in milliseconds.
type Defense struct {
	Method Method
	Bound  float64
}

// Defaults returns no defence, and a mild and a strong one of each method.
func Defaults() []Defense {
	return []Defense{{None, 0}, {Round, 20}, {Round, 100}, {Jitter, 20}, {Jitter, 100}, {Delay, 20}, {Delay, 100}}
}

// The range of a bound. Times are kept to the microsecond.
const (
	minBound = 0.001
	maxBound = 5000
)

func (d Defense) String() string {
	if d.Method == None {
		return string(None)
	}
	return fmt.Sprintf("%s=%g", d.Method, d.Bound)
}

// MarshalText returns the form that [Defense.UnmarshalText] parses.
func (d Defense) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText parses "none" or METHOD=MS, such as "delay=100".
func (d *Defense) UnmarshalText(text []byte) error {
	if Method(text) == None {
		*d = Defense{Method: None}
		return nil
	}
	method, number, _ := strings.Cut(string(text), "=")
	if !slices.Contains([]Method{Round, Jitter, Delay}, Method(method)) {
		return fmt.Errorf("unknown defence %q; use round=MS, jitter=MS, delay=MS or none", text)
	}
	bound, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(bound) || bound < minBound || bound > maxBound {
		return fmt.Errorf("%q needs a number of milliseconds from %v to %v, as in %s=100", text, minBound, maxBound, method)
	}
	*d = Defense{Method(method), bound}
	return nil
}

// Apply returns typing as a page sees it behind the defence, and the mean time
// by which its events were held back. The same seed gives the same delays.
func (d Defense) Apply(seed uint64, typing timeline.Timeline) (defended timeline.Timeline, latency float64) {
	if d.Method == None {
		return typing, 0
	}
	rng := rand.New(rand.NewPCG(seed, seed*0x9e3779b97f4a7c15))
	defended = typing.Map(func(k timeline.Keystroke) timeline.Keystroke { return k })
	if d.Method == Round {
		defended.TimerStep = max(defended.TimerStep, d.Bound)
	}
	for i, segment := range defended.Segments {
		d.holdBack(rng, segment)
		for j, before := range typing.Segments[i] {
			latency += (segment[j].Press - before.Press) + (segment[j].Release - before.Release)
		}
		slices.SortStableFunc(segment, func(a, b timeline.Keystroke) int {
			return cmp.Or(cmp.Compare(a.Press, b.Press), cmp.Compare(a.Release, b.Release))
		})
	}
	return defended, latency / float64(max(2*typing.Len(), 1))
}

// holdBack moves each event of a segment, in the order that they happened.
func (d Defense) holdBack(rng *rand.Rand, segment timeline.Segment) {
	events := make([]*float64, 0, 2*len(segment))
	for i := range segment {
		k := &segment[i]
		if events = append(events, &k.Press); k.Hold() > 0 {
			events = append(events, &k.Release)
		} else {
			k.Release = math.Inf(-1) // It was not recorded, and is set to its press below.
		}
	}
	slices.SortStableFunc(events, func(a, b *float64) int { return cmp.Compare(*a, *b) })

	previous := math.Inf(-1)
	for _, time := range events {
		earliest, latest := *time, *time+d.Bound
		if d.Method == Delay {
			earliest = max(earliest, previous)
		}
		if d.Method == Round {
			*time = d.Bound * math.Ceil(*time/d.Bound)
		} else {
			*time = earliest + rng.Float64()*max(latest-earliest, 0)
		}
		*time = math.Round(*time*1e3) / 1e3
		previous = *time
	}
	for i, k := range segment {
		segment[i].Release = max(k.Press, k.Release)
	}
}

package train

import (
	"math"
	"math/rand/v2"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// cropLengths are cycled through, one for each step.
var cropLengths = []lengths{{300, 300}, {500, 100}, {300, 300}, {250, 50}, {400, 200}, {700, 100}, {200, 200}, {600, 300}}

// A pair is two crops of one person's typing.
type pair struct {
	profile, probe timeline.Timeline
	sharedDevice   bool // with the other subject of its draw
}

// A task says how the training data of one net is drawn. Subjects are drawn two
// at a time, so that they can share a simulated device.
type task struct {
	name   string
	net    func(model.Architecture) model.Net
	draw   func(rng *rand.Rand, subjects [2]Subject, l lengths, group *sameDeviceGroup) [2]pair
	groups int // in each batch
}

var tasks = []task{
	{"person", func(a model.Architecture) model.Net { return a.Person }, drawForPerson, 2},
	{"device", func(a model.Architecture) model.Net { return a.Device }, drawForDevice, 0},
}

// drawForPerson changes each crop on its own, in ways that leave the typist the
// same: another tempo, longer or shorter pauses, another device.
func drawForPerson(rng *rand.Rand, subjects [2]Subject, l lengths, group *sameDeviceGroup) (pairs [2]pair) {
	const tempoSpread, holdSpread, pauseSpread = 0.02, 0.04, 0.3
	const movedShare, laggingShare = 0.2, 0.04
	for i, subject := range subjects {
		vary := func(crop timeline.Timeline) timeline.Timeline {
			crop = stretch(crop, factor(rng, tempoSpread), factor(rng, holdSpread), factor(rng, pauseSpread))
			switch chance := rng.Float64(); {
			case group != nil:
				return subject.moveTo(rng, group.device, crop)
			case chance < laggingShare:
				return subject.moveTo(rng, simulate.LaggingDevice(rng), crop)
			case chance < laggingShare+movedShare:
				return subject.moveTo(rng, simulate.RandomDevice(rng), crop)
			}
			return crop
		}
		profile, probe := subject.crops(rng, l)
		pairs[i] = pair{profile: vary(profile), probe: vary(probe)}
	}
	return sometimesWithoutHolds(rng, pairs)
}

func drawAsRecorded(rng *rand.Rand, subjects [2]Subject, l lengths, _ *sameDeviceGroup) (pairs [2]pair) {
	for i, subject := range subjects {
		pairs[i].profile, pairs[i].probe = subject.crops(rng, l)
	}
	return sometimesWithoutHolds(rng, pairs)
}

// drawForDevice sometimes moves both subjects to one simulated device, so that
// sharing a device does not always mean sharing a typist. It plays some other
// subjects faster or slower, which turns their real devices into new ones.
func drawForDevice(rng *rand.Rand, subjects [2]Subject, l lengths, _ *sameDeviceGroup) (pairs [2]pair) {
	const sharedShare, retimedShare, speedSpread = 0.3, 0.35, 0.1
	shared, device := rng.Float64() < sharedShare, simulate.RandomDevice(rng)
	for i, subject := range subjects {
		profile, probe := subject.crops(rng, l)
		if shared {
			profile, probe = subject.moveTo(rng, device, profile), subject.moveTo(rng, device, probe)
		} else if rng.Float64() < retimedShare {
			// Dither erases the grid of whole milliseconds, which would reveal the speed.
			speed := factor(rng, speedSpread)
			profile, probe = dither(rng, stretch(profile, speed, speed, 1), speed), dither(rng, stretch(probe, speed, speed, 1), speed)
		}
		pairs[i] = pair{profile, probe, shared}
	}
	return sometimesWithoutHolds(rng, pairs)
}

func sometimesWithoutHolds(rng *rand.Rand, pairs [2]pair) [2]pair {
	const share = 0.06
	if rng.Float64() < share {
		for i, p := range pairs {
			pairs[i].profile, pairs[i].probe = p.profile.WithoutHolds(), p.probe.WithoutHolds()
		}
	}
	return pairs
}

// partner returns the probe that a head must find near profile i of a batch,
// and another that is neither near nor far. On a shared device, the device
// head must find the other person's probe, so that the typist cannot help it.
func partner(head string, i int, p pair) (near, ignored int) {
	if head == model.DeviceHead && p.sharedDevice {
		return i ^ 1, i
	}
	return i, i
}

// factor returns a number near one, whose log has the given spread.
func factor(rng *rand.Rand, spread float64) float64 { return math.Exp(spread * rng.NormFloat64()) }

// stretch scales the times between presses, the holds, and on top of that the
// part of each gap that is a pause and not a movement.
func stretch(t timeline.Timeline, tempo, hold, pauses float64) timeline.Timeline {
	const longestMovement = 220
	previous, now := math.Inf(1), 0.0
	return t.Map(func(k timeline.Keystroke) timeline.Keystroke {
		gap := max(k.Press-previous, 0)
		previous, now = k.Press, now+tempo*(gap+(pauses-1)*max(gap-longestMovement, 0))
		return timeline.Keystroke{Press: now, Release: now + hold*k.Hold()}
	})
}

// dither delays every event by a random time of up to width.
func dither(rng *rand.Rand, t timeline.Timeline, width float64) timeline.Timeline {
	dithered := t.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: k.Press + width*rng.Float64(), Release: k.Release + width*rng.Float64()}
	})
	for _, segment := range dithered.Segments {
		for i := 1; i < len(segment); i++ {
			segment[i].Press = max(segment[i].Press, segment[i-1].Press)
		}
	}
	return dithered
}

package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A scenario is one of the four cases that a verdict weighs.
type scenario int

const (
	owner scenario = iota
	newDevice
	insider
	outsider
	scenarios
)

// trials are comparisons whose true scenario is known.
type trials [scenarios][]model.Comparison

// trialLengths cover the sizes of profile and probe that verdicts meet.
var trialLengths = []lengths{
	{900, 300}, {900, 100}, {900, 50}, {900, 25}, {600, 600}, {600, 200},
	{300, 300}, {300, 100}, {300, 40}, {200, 200}, {200, 20}, {200, 600},
}

// trialGroupSize is how many people are compared with each other, and share one
// simulated device.
const trialGroupSize = 6

// One shared device in laggingOneIn lags.
const laggingOneIn = 5

// drawTrials compares subjects' early typing with their late typing and with
// other people's. No recording has one person on two devices or two on one, so
// those cases use simulated devices.
func drawTrials(rng *rand.Rand, network *model.Network, subjects []Subject, mode model.Mode) (t trials) {
	type embedded struct {
		model.Embedding
		keystrokes int
	}
	embed := func(typing timeline.Timeline) embedded {
		typing = degrade(rng, typing, mode)
		return embedded{network.Embed(typing), typing.Len()}
	}
	add := func(s scenario, profile, probe embedded) {
		t[s] = append(t[s], model.Comparison{Similarity: profile.Similarity(probe.Embedding), Profile: profile.keystrokes, Probe: probe.keystrokes})
	}

	subjects = slices.Clone(subjects)
	for _, l := range trialLengths {
		rng.Shuffle(len(subjects), func(i, j int) { subjects[i], subjects[j] = subjects[j], subjects[i] })
		for group := range slices.Chunk(subjects, trialGroupSize) {
			shared := simulate.RandomDevice(rng)
			if rng.IntN(laggingOneIn) == 0 {
				shared = simulate.LaggingDevice(rng)
			}
			var own, moved [][2]embedded
			for _, s := range group {
				profile, probe := s.ends(rng, l)
				own = append(own, [2]embedded{embed(profile), embed(probe)})
				moved = append(moved, [2]embedded{embed(s.moveTo(rng, shared, profile)), embed(s.moveTo(rng, shared, probe))})
			}
			for i := range group {
				add(owner, own[i][0], own[i][1])
				add(newDevice, own[i][0], moved[i][1])
				for j := range group {
					if i != j {
						add(insider, moved[i][0], moved[j][1])
						add(outsider, own[i][0], own[j][1])
					}
				}
			}
		}
	}
	return t
}

// degrade returns typing as it would arrive in the given mode.
func degrade(rng *rand.Rand, typing timeline.Timeline, mode model.Mode) timeline.Timeline {
	if !mode.HasHolds() {
		typing = typing.WithoutHolds()
	}
	if mode.ShowsDevice() {
		return typing
	}
	const step = simulate.DisplayFrame // as in Firefox when it resists fingerprinting
	phase := rng.Float64()
	round := func(t float64) float64 { return step * math.Floor(t/step+phase) }
	return typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: round(k.Press), Release: round(k.Release)}
	})
}

package tactus_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

// A distortion is what a browser does to the typing that it reports.
type distortion func(timeline.Timeline, *rand.Rand) timeline.Timeline

func undistorted(t timeline.Timeline, _ *rand.Rand) timeline.Timeline { return t }

// resistingFingerprinting rounds times as Firefox does with that preference.
func resistingFingerprinting(t timeline.Timeline, _ *rand.Rand) timeline.Timeline {
	const step = 16.667
	t.TimerStep = step
	return t.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: step * math.Floor(k.Press/step), Release: step * math.Floor(k.Release/step)}
	})
}

// losingHolds is the first release's collector in such a Firefox, on a layout that hides the
// codes of a share of keys. They have no holds, and each run of them is a segment.
func losingHolds(share float64) distortion {
	return func(t timeline.Timeline, random *rand.Rand) timeline.Timeline {
		t = resistingFingerprinting(t, random)
		var segments []timeline.Segment
		for _, segment := range t.Segments {
			start, wasLost := 0, false
			for i, k := range segment {
				lost := random.Float64() < share
				if lost {
					segment[i].Release = k.Press
				}
				if lost != wasLost && i > 0 {
					segments, start = append(segments, segment[start:i]), i
				}
				wasLost = lost
			}
			segments = append(segments, segment[start:])
		}
		t.Segments = segments
		return t
	}
}

// restamped is the collector under fcitx5, where half the presses are timed by their handler.
func restamped(t timeline.Timeline, random *rand.Rand) timeline.Timeline {
	t = t.Map(func(k timeline.Keystroke) timeline.Keystroke {
		if random.IntN(2) == 0 {
			k.Press = min(k.Press+2*random.NormFloat64(), k.Release)
		}
		return k
	})
	for _, segment := range t.Segments {
		slices.SortFunc(segment, func(a, b timeline.Keystroke) int { return cmp.Compare(a.Press, b.Press) })
	}
	return t
}

func distorted(samples []tactus.Sample, distort distortion) []tactus.Sample {
	random := rand.New(rand.NewPCG(1, 2))
	samples = slices.Clone(samples)
	for i, s := range samples {
		samples[i].Typing = distort(s.Typing, random)
	}
	return samples
}

func TestRealTypingThroughBrowsersThatDistortIt(t *testing.T) {
	enrolments, probes := splitTable(t, "klicke-test")
	// The remedies were chosen on the first half.
	enrolments, probes = enrolments[len(enrolments)/2:], probes[len(probes)/2:]
	measure := func(name string, enrolled, probed distortion) rates {
		engine := openIn(t, tactus.Config{})
		must.Have(engine.EnrollAll(t.Context(), distorted(enrolments, enrolled)))(t)
		r := crossed(distorted(probes, probed), 12).verified(t, engine).rates()
		t.Logf("%s: %v", name, r)
		return r
	}

	coarse := measure("resisting fingerprinting", resistingFingerprinting, resistingFingerprinting)
	for name, share := range map[string]float64{"a tenth": 0.1, "three tenths": 0.3, "most": 0.8} {
		if r := measure(name+" of holds lost", losingHolds(share), losingHolds(share)); r.strangersMatch > coarse.strangersMatch+0.005 {
			t.Errorf("with %s of holds lost, more strangers match", name)
		}
	}
	plain := measure("undistorted", undistorted, undistorted)
	if r := measure("restamped", undistorted, restamped); r.ownersMismatch > plain.ownersMismatch+0.01 {
		t.Error("with presses restamped, more owners mismatch")
	}
}

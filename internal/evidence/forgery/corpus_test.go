package forgery

import (
	"maps"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// TestRealPeoplePass measures false flags on tables that set none of the limits.
func TestRealPeoplePass(t *testing.T) {
	subjects, flagged := 0, map[string]int{}
	for _, name := range []string{"klicke-test", "aalto-test", "bbmas", "neuroqwerty"} {
		recordings := readCorpus(t, name)
		subjects += len(recordings)
		for _, disguise := range []string{"as recorded", "no holds", "60 Hz timer"} {
			var automated, replayed int
			var account Sketch // full of the people before
			for _, recording := range recordings {
				typing := disguises[disguise](recording)

				var own Sketch
				a, r := Automated(typing, typing.Len()), testKey.Observe(typing, typing.Len(), &own, &account)
				account.Merge(&own)
				automated, replayed = automated+count(a), replayed+count(r)
				flagged[disguise] += count(a || r)
			}
			t.Logf("%s, %s: of %d people, %d automated and %d replayed", name, disguise, len(recordings), automated, replayed)
		}
	}
	for _, way := range slices.Sorted(maps.Keys(flagged)) {
		n := flagged[way]
		t.Logf("%s: flagged %d of %d (%.3f%%)", way, n, subjects, 100*float64(n)/float64(subjects))
		if 1000*n > subjects {
			t.Errorf("%s: more than 0.1%% flagged", way)
		}
	}
}

func TestRealReplaysAreFlagged(t *testing.T) {
	recordings := readCorpus(t, "klicke-test")
	for name, test := range map[string]struct {
		edit edit
		by   int
	}{
		"shifted":         {retimed(1, fixed(0.37)), 75},
		"jitter of 5 ms":  {retimed(1, between(0, 10)), 75},
		"jitter of 10 ms": {retimed(1, between(0, 20)), 150},
	} {
		t.Run(name, func(t *testing.T) {
			checkDetection(t, test.by, func(seed int) int {
				replay := test.edit(seeded(seed), recordings[seed].Slice(200+seed, 500+seed))
				return firstFlag(replay, stride, liveCheck(sketchOf(testKey, recordings[seed])))
			})
		})
	}
}

// readCorpus returns all the typing of each subject in a table.
func readCorpus(t *testing.T, name string) []timeline.Timeline {
	t.Helper()
	var recordings []timeline.Timeline
	place := map[string]int{}
	for _, sample := range corpustest.Read(t, name) {
		i, seen := place[sample.Subject]
		if !seen {
			i, place[sample.Subject] = len(recordings), len(recordings)
			recordings = append(recordings, timeline.Timeline{})
		}
		recordings[i] = timeline.Join(recordings[i], sample.Timeline)
	}
	return recordings
}

func count(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

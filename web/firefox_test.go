package web_test

import (
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestFirefox(t *testing.T) {
	t.Parallel()
	// X key codes: letters, keys that are accented or dead in French and German, and the space bar.
	codes := []int{24, 25, 11, 38, 65, 34, 26, 47, 48, 16, 65, 57, 20, 30}
	for _, test := range []struct {
		name        string
		preferences []string
		timerStep   float64
	}{
		{"as installed", nil, 1},
		{"resisting fingerprinting", []string{"privacy.resistFingerprinting"}, 16.667},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSite(t)
			desktop := browsertest.NewDesktop(t)
			desktop.Firefox(s.page(all+started, `<textarea rows=40 cols=99 autofocus></textarea>`), test.preferences...)
			browsertest.Wait(t, "the browser's key", func() bool { return len(s.batches()) > 0 })
			desktop.Click(200, 300)
			browsertest.Wait(t, "the click", func() bool { return stepsOf(s.batches()) != nil })

			layouts := []string{"us", "fr", "de", "ru"}
			for _, layout := range layouts {
				desktop.Layout(layout)
				desktop.Roll(codes...)
			}
			s.awaitKeys(len(layouts) * len(codes))
			got := s.batches()
			last := got[len(got)-1]
			if streams := streamsOf(got); len(streams) != 1 || last.TimerStep != test.timerStep || last.Browser == "" {
				t.Errorf("got %d streams, ending with %+v", len(streams), last)
			}
			for keys := range slices.Chunk(keysOf(got), len(codes)) {
				for i, next := range keys[1:] {
					if keys[i][1] < next[0] {
						t.Errorf("key %d of %v lost its release, which came after the next press", i, keys)
					}
				}
			}
		})
	}
}

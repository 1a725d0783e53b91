package simulate_test

import (
	"testing"

	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
)

func TestTappersDoNotReadAsScripts(t *testing.T) {
	const subjects, presses = 1000, 600
	for subject := range subjects {
		var sample table.Sample
		sample.SetTaps(simulate.Population{Seed: 1}.Taps(subject, 0, presses))
		if forgery.Automated(sample.Timeline, presses) {
			t.Errorf("subject %d reads as a script", subject)
		}
	}
}

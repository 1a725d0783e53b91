package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/train"
)

func TestCalibrationShowsInTheVerdicts(t *testing.T) {
	var subjects []train.Subject
	for i := range 10 {
		subjects = append(subjects, train.Subject{Typing: simulate.Population{Seed: 1}.Session(i, 1, 600)})
	}
	f := must.Get(model.ReadFile(model.DefaultName))
	measure := func() (eer, verdicts string) {
		var out strings.Builder
		must.Succeed(t, printErrors(t.Context(), &out, "model", f, subjects))
		eer, verdicts, _ = strings.Cut(out.String(), ";")
		return eer, verdicts
	}
	eerBefore, before := measure()
	for mode, curves := range f.Calibration { // Take everyone for a stranger.
		curves.Insider.Offset[0] += 50
		curves.Outsider.Offset[0] += 50
		f.Calibration[mode] = curves
	}
	eerAfter, after := measure()
	if eerAfter != eerBefore || !regexp.MustCompile(`owners: [1-9][\d.]+% match`).MatchString(before) || !strings.Contains(after, "owners: 0.00% match, 100.00% mismatch") {
		t.Errorf("before: %s;%s\nafter: %s;%s", eerBefore, before, eerAfter, after)
	}
}

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/touch"
)

func TestUploadedPressesEvaluateAndRefit(t *testing.T) {
	ctx, a := t.Context(), &app{Data: t.TempDir(), Model: tactus.DefaultModel, out: newOutput(os.Stdout, os.Stderr, false)}
	must.Succeed(t, a.withEngine(ctx, true, func(engine *tactus.Engine) error {
		value := func(x float64) *float32 { return new(float32(x)) }
		for subject := range 8 {
			session, err := engine.StartSession(ctx, strconv.Itoa(subject), false)
			must.Succeed(t, err)
			for sitting := range 6 {
				var batch []admin.KeyedPress
				for _, p := range (simulate.Population{Seed: 1}).Presses(subject, sitting, 230)[10:] {
					batch = append(batch, admin.KeyedPress{Key: p.Key, X: value(p.X), Y: value(p.Y), Hold: value(p.Hold), Size: value(p.Size)})
				}
				must.Succeed(t, admin.Of(engine).AddPresses(ctx, session.Token, batch))
			}
		}
		return nil
	}))
	path := filepath.Join(t.TempDir(), "presses.csv")
	must.Succeed(t, (&pressesCmd{tableFile(path)}).Run(ctx, a))
	samples, report, err := table.ReadFile(path, table.Options{})
	must.Succeed(t, err)
	if len(samples) != 8*3 || report.Dropped() > 0 {
		t.Fatalf("read %d samples: %s", len(samples), report)
	}

	rates, err := eval.MeasureTouch(ctx, samples, eval.TouchSettings{Model: eval.KeySensGenerative, Window: 15, FRR: 0.022}, func(int, int) {})
	must.Succeed(t, err)
	if rates.Subjects != 8 || rates.EER > 0.35 {
		t.Errorf("%d subjects had an EER of %v", rates.Subjects, rates.EER)
	}
	_, typists := eval.TouchTypists(samples)
	if slices.ContainsFunc(typists[0][0], func(p touch.Press) bool { return p.Previous != "" || p.Struck != "" }) {
		t.Error("a shuffled press follows or corrects another")
	}
	_, err = touch.Fit(typists)
	must.Succeed(t, err)
}

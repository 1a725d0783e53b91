// Package fit fits a channel to a site's own accounts, and measures it on their
// input that the fit did not see.
package fit

import (
	"cmp"
	"context"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/lib/pace"
)

const (
	// MinAccounts is the fewest on which a channel is measured or fitted.
	MinAccounts = 10

	// MaxAccounts is the most that are worth the time.
	MaxAccounts = 500

	// MaxEER is what a fit's error rate must be under, over its whole interval.
	MaxEER = 0.35
)

// An Outcome holds rates on the same trials. Each is nil where there is nothing to measure.
type Outcome struct {
	BuiltIn, Fitted *Rate

	// Fit is nil unless the channel can be fitted. Useful says that it did better than
	// the channel does without one.
	Fit    *evidence.Fit
	Useful bool

	// KeepEarlier says that the earlier fit did so too, and that Fit did not beat it.
	KeepEarlier bool
}

// Run measures a channel that has no fit in use, and fits it if it can be. It takes
// one input in the same mode from each of [MinAccounts] or more, of the length that
// the channel [Needs]. The earlier fit may be nil. It uses one core.
func Run(ctx context.Context, c evidence.Channel, mode string, inputs []evidence.Input, earlier *evidence.Fit) (o Outcome, _ error) {
	accounts := make([]account, len(inputs))
	for i, in := range inputs {
		if accounts[i] = prepare(c, mode, in); pace.Rest(ctx) != nil {
			return o, ctx.Err()
		}
	}
	fitting := c.Spec().Fitting
	trials, bySetting, err := crossValidate(ctx, c.Spec(), accounts)
	if err != nil {
		return o, err
	}
	builtIn := make([]decide.Weight, len(trials))
	o.BuiltIn = measure(trials, len(accounts), func(i int) (decide.Evidence, bool) {
		builtIn[i] = trials[i].reference.Weigh(trials[i].window.Features)
		return builtIn[i].Evidence, builtIn[i].Abstained == ""
	})
	if fitting == nil {
		return o, nil
	}
	rate := func(c *evidence.Calibration, similarities []evidence.Similarity) *Rate {
		return measure(trials, len(accounts), func(i int) (decide.Evidence, bool) {
			e := c.Evidence(similarities[i], trials[i].amounts())
			if builtIn[i].Abstained == "" {
				e = evidence.Refine(builtIn[i].Evidence, e)
			}
			return e, true
		})
	}
	useful := func(r *Rate) bool { return r.Interval[1] < MaxEER && (o.BuiltIn == nil || r.beats(o.BuiltIn)) }

	best, fit := 0, &evidence.Fit{Mode: mode}
	for setting, similarities := range bySetting {
		calibration := calibrate(trials, similarities, len(accounts), fitting.Drift)
		if r := rate(&calibration, similarities); o.Fitted == nil || r.loss < o.Fitted.loss {
			best, o.Fitted, fit.Calibration = setting, r, calibration
		}
		if err := pace.Rest(ctx); err != nil {
			return o, err
		}
	}
	if earlier != nil && earlier.Mode == mode {
		r := rate(&earlier.Calibration, compare(earlier, trials))
		o.KeepEarlier = useful(r) && !o.Fitted.beats(r)
	}
	var examples [][]evidence.Features
	for _, a := range accounts {
		examples = append(examples, a.examples)
	}
	populations, err := fitting.Estimate(examples)
	if err == nil {
		fit.Population, o.Fit, o.Useful = populations[best], fit, useful(o.Fitted)
	}
	return o, err
}

// crossValidate returns the trials of all folds, and for each of the estimator's
// settings, their similarities under the population of their own fold.
func crossValidate(ctx context.Context, spec *evidence.Spec, accounts []account) (trials []trial, bySetting [][]evidence.Similarity, _ error) {
	for number := range folds {
		f := newFold(accounts, number, spec)
		if trials = append(trials, f.trials...); spec.Fitting == nil {
			continue
		}
		populations, err := spec.Fitting.Estimate(f.examples)
		if err := cmp.Or(err, pace.Rest(ctx)); err != nil {
			return nil, nil, err
		}
		bySetting = slices.Grow(bySetting, len(populations))[:len(populations)]
		for i, p := range populations {
			bySetting[i] = append(bySetting[i], compare(p, f.trials)...)
			if err := pace.Rest(ctx); err != nil {
				return nil, nil, err
			}
		}
	}
	return trials, bySetting, nil
}

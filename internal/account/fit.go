package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/lib/pace"
	"github.com/tactus-auth/tactus/internal/store"
)

// A FitReport says what the latest run of [Service.Fit] found.
type FitReport struct {
	Time     time.Time // when it began, or zero if there has been none
	Accounts int       // in the store
	Channels []ChannelReport
}

// A ChannelReport has the rates of one channel, where they could be measured.
type ChannelReport struct {
	Channel, Unit, Mode string
	Accounts, Window    int // that were measured, and the events in each trial
	BuiltIn, Fitted     *fit.Rate
	Adopted             bool
	Waiting             string
}

// InUse returns the rate of whatever now judges the channel, or nil.
func (r ChannelReport) InUse() *fit.Rate {
	if r.Adopted {
		return r.Fitted
	}
	return r.BuiltIn
}

// Fit measures each channel on a sample of the accounts, and adopts the fits that do
// better than what is in use.
func (s *Service) Fit(ctx context.Context) (FitReport, error) {
	next := siteFit{Report: FitReport{Time: s.now()}, Fits: map[string]storedFit{}}
	earlier, err := s.readFit(ctx)
	if err != nil {
		return FitReport{}, err
	}
	if erased, err := s.erasedSince(ctx, earlier.Report.Time); err != nil {
		return FitReport{}, err
	} else if !erased.IsZero() {
		earlier.Fits = nil
	}
	if next.Revision, err = s.Store.Latest(ctx); err != nil {
		return FitReport{}, err
	}
	var samples fitSamples
	if samples, next.Report.Accounts, err = s.sampleAccounts(ctx, next.Revision); err != nil {
		return FitReport{}, err
	}
	for _, c := range s.Unfitted {
		if c.Spec().Short == 0 {
			continue // It has no windows to score.
		}
		report, err := fitChannel(ctx, c, samples, earlier.Fits, next.Fits)
		if err != nil {
			return FitReport{}, fmt.Errorf("fitting %s: %w", c.Spec().Name, err)
		}
		next.Report.Channels = append(next.Report.Channels, report)
	}
	err = s.updateFit(ctx, func(stored *siteFit) error {
		if !stored.Report.Time.After(next.Report.Time) { // A run that began later may know of an erasure.
			*stored = next
		}
		return nil
	})
	return next.Report, cmp.Or(err, s.LoadFit(ctx))
}

// fitChannel adds to adopted the channel's new fit or its earlier one, if either is of use.
func fitChannel(ctx context.Context, c evidence.Channel, samples fitSamples, earlier, adopted map[string]storedFit) (ChannelReport, error) {
	spec := c.Spec()
	mode, inputs := samples.commonest(spec)
	r := ChannelReport{Channel: spec.Name, Unit: spec.Unit, Mode: mode, Accounts: len(inputs), Window: spec.Short}
	if missing := fit.MinAccounts - len(inputs); missing > 0 {
		r.Waiting = fmt.Sprintf("%d accounts with %d %s each; %d to go", fit.MinAccounts, fit.Needs(spec), spec.Unit, missing)
		return r, nil
	}
	o, err := fit.Run(ctx, c, mode, inputs, earlier[spec.Name].open(spec))
	if err != nil {
		return r, err
	}
	switch r.BuiltIn, r.Fitted = o.BuiltIn, o.Fitted; {
	case o.KeepEarlier:
		// It may have seen the input of these trials, so its own rate is the honest one.
		adopted[spec.Name], r.Fitted, r.Adopted = earlier[spec.Name], earlier[spec.Name].Rate, true
	case o.Useful:
		adopted[spec.Name], err = storeFit(spec, o.Fit, o.Fitted)
		r.Adopted = true
	case !c.Judges():
		r.Waiting = fmt.Sprintf("more accounts and input, until the error rate is surely under %.0f%%", 100*fit.MaxEER)
	case o.BuiltIn == nil:
		r.Waiting = "accounts whose input can be compared with one another's"
	}
	return r, err
}

// FitLease is how long a process has for [Service.FitIfDue] before another may start.
const FitLease = 30 * time.Minute

// FitIfDue runs Fit, slowly, if accounts have changed, the last run was long enough ago, and no
// other process is at it. It returns a zero report otherwise.
func (s *Service) FitIfDue(ctx context.Context) (FitReport, error) {
	latest, err := s.Store.Latest(ctx)
	if err != nil {
		return FitReport{}, err
	}
	stored, err := s.readFit(ctx)
	if err != nil || !stored.due(s.now(), latest) {
		return FitReport{}, err
	}
	errTaken := errors.New("another process is fitting")
	err = s.updateFit(ctx, func(stored *siteFit) error {
		if !stored.due(s.now(), latest) {
			return errTaken
		}
		stored.LeasedUntil = s.now().Add(FitLease)
		return nil
	})
	if errors.Is(err, errTaken) {
		return FitReport{}, nil
	} else if err != nil {
		return FitReport{}, err
	}
	return s.Fit(pace.Slowly(ctx))
}

// due waits a minute for each account, since a small site's fit is cheap and soon out of
// date. The longest wait leaves time to remake a fit within a day of an erasure.
func (f *siteFit) due(now time.Time, latest store.Revision) bool {
	wait := min(max(time.Duration(f.Report.Accounts)*time.Minute, 5*time.Minute), 12*time.Hour)
	return latest != f.Revision && now.Sub(f.Report.Time) >= wait && !now.Before(f.LeasedUntil)
}

package account

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/store"
)

// A siteFit is stored as JSON. One that cannot be read counts as none, and is remade.
type siteFit struct {
	Report      FitReport
	Revision    store.Revision       // that was sampled
	Fits        map[string]storedFit // those adopted, by channel
	LeasedUntil time.Time
}

type storedFit struct {
	Version, Mode string
	Population    []byte
	Calibration   evidence.Calibration
	Rate          *fit.Rate // when it was adopted
}

func storeFit(spec *evidence.Spec, f *evidence.Fit, rate *fit.Rate) (storedFit, error) {
	population, err := f.MarshalBinary()
	return storedFit{spec.Fitting.Version, f.Mode, population, f.Calibration, rate}, err
}

// open returns nil unless there is a fit, and it was made for the channel's features.
func (f storedFit) open(spec *evidence.Spec) *evidence.Fit {
	if f.Population == nil || spec.Fitting == nil || f.Version != spec.Fitting.Version {
		return nil
	}
	population, err := spec.Fitting.ParsePopulation(f.Population)
	if err != nil {
		return nil
	}
	return &evidence.Fit{Population: population, Calibration: f.Calibration, Mode: f.Mode}
}

func parseSiteFit(data []byte) (f siteFit) {
	if json.Unmarshal(data, &f) != nil {
		return siteFit{}
	}
	return f
}

// readFit leaves out the fits that were made with other models, which makes a run due.
func (s *Service) readFit(ctx context.Context) (siteFit, error) {
	data, err := s.Store.Fit(ctx)
	if errors.Is(err, store.ErrDamaged) {
		s.Log.WarnContext(ctx, "the site's fit is damaged, and is left out until it is remade")
		err = nil
	}
	return s.usable(parseSiteFit(data)), err
}

func (s *Service) usable(f siteFit) siteFit {
	for name, stored := range f.Fits {
		if c := s.Channels.Named(name); c == nil || c.Spec().Fitting == nil || c.Spec().Fitting.Version != stored.Version {
			f.drop(name)
		}
	}
	return f
}

// drop forgets a channel's fit, and makes a run due.
func (f *siteFit) drop(channel string) {
	delete(f.Fits, channel)
	f.Revision = 0
	for i := range f.Report.Channels {
		if r := &f.Report.Channels[i]; r.Channel == channel {
			r.Adopted, r.Fitted, r.Waiting = false, nil, "the next fit"
		}
	}
}

func (s *Service) updateFit(ctx context.Context, edit func(*siteFit) error) error {
	return s.Store.UpdateFit(ctx, func(old []byte) ([]byte, error) {
		f := s.usable(parseSiteFit(old))
		if err := edit(&f); err != nil {
			return nil, err
		}
		return json.Marshal(f)
	})
}

// LastFit returns the report of the latest run in any process.
func (s *Service) LastFit(ctx context.Context) (FitReport, error) {
	f, err := s.readFit(ctx)
	return f.Report, err
}

// LoadFit puts the store's fits in use. It first drops them if nobody has remade them
// within a day of an erasure.
func (s *Service) LoadFit(ctx context.Context) error {
	s.loadingFit.Lock() // or a slow load could put an older fit back
	defer s.loadingFit.Unlock()
	f, err := s.readFit(ctx)
	if err != nil {
		return err
	}
	if dayAgo := s.now().Add(-24 * time.Hour); len(f.Fits) > 0 && f.Report.Time.Before(dayAgo) {
		if erased, err := s.erasedSince(ctx, f.Report.Time); err != nil {
			return err
		} else if !erased.IsZero() && erased.Before(dayAgo) {
			s.dropFits(ctx, f.Report.Time)
			f.Fits = nil
		}
	}
	for _, c := range s.Channels {
		if spec := c.Spec(); spec.Fitting != nil {
			spec.Fitting.InUse.Store(f.Fits[spec.Name].open(spec))
		}
	}
	return nil
}

// dropFits only logs a failure, so that a store on a full disk still opens.
func (s *Service) dropFits(ctx context.Context, made time.Time) {
	err := s.updateFit(ctx, func(f *siteFit) error {
		for name := range f.Fits {
			if f.Report.Time.Equal(made) {
				f.drop(name)
			}
		}
		return nil
	})
	if err != nil {
		s.Log.WarnContext(ctx, "dropping a fit from before an erasure", "error", err)
	}
}

// erasedSince returns when an account or a device was first erased after a run began, or
// else zero.
func (s *Service) erasedSince(ctx context.Context, began time.Time) (time.Time, error) {
	const margin = time.Minute // for erasures then under way, and for other processes' clocks
	if began.IsZero() {
		return time.Time{}, nil
	}
	for entry, err := range s.Store.Log(ctx, store.LogQuery{Since: began.Add(-margin), Actions: []store.Action{store.Erased, store.DeviceRemoved}}) {
		return entry.Time, err
	}
	return time.Time{}, nil
}

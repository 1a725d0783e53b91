package account

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/store"
)

// Verify judges a sample, and changes nothing.
func (s *Service) Verify(ctx context.Context, sample Sample) (decide.Result, error) {
	probes := profile.Probes(s.Channels, sample.Input)
	t, err := s.loadTemplate(ctx, sample.Account, probes)
	if err != nil {
		return decide.Result{}, err
	}
	return t.Judge(probes), nil
}

func (s *Service) loadTemplate(ctx context.Context, name string, probes []profile.Probe) (profile.Template, error) {
	a, err := s.load(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.template(a, probes)
}

// VerifyScreened also checks a sample for forgery, and counts it as an attempt.
func (s *Service) VerifyScreened(ctx context.Context, sample Sample) (r decide.Result, _ error) {
	probes := profile.Probes(s.Channels, sample.Input)
	err := s.update(ctx, sample.Account, func(tx *transaction) error {
		if tx.flush(nil); !tx.enrolled() {
			return s.About(tx.name, store.ErrNotFound)
		}
		judged := tx.template().Judge(probes)
		if r = tx.overrule(judged, sample); judged.IsAttempt() {
			tx.attempt(0, r.Verdict == decide.Match)
		}
		if r.Verdict == decide.Match {
			tx.noteMatch(sample.Input)
		}
		return nil
	})
	return r, err
}

// overrule withholds a match from a forged sample, and from a locked account.
func (tx *transaction) overrule(r decide.Result, sample Sample) decide.Result {
	reasons := tx.screen(sample.Input, r.Verdict == decide.Match)
	if r.IsAttempt() && tx.lockedOut(0) {
		reasons = append(reasons, decide.TooManyAttempts)
	}
	return r.Overrule(reasons...)
}

package account

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/fit"
	"github.com/tactus-auth/tactus/internal/lib/pace"
	"github.com/tactus-auth/tactus/internal/store"
)

// maxSampled accounts are read, so that a channel that few use still has enough.
const maxSampled = 10 * fit.MaxAccounts

// fitSamples hold one device's input from each of some accounts, by mode and by name.
type fitSamples map[string]map[string]evidence.Input

// sampleAccounts also returns the number of accounts in the store.
func (s *Service) sampleAccounts(ctx context.Context, asOf store.Revision) (fitSamples, int, error) {
	names, total, err := s.Store.Sample(ctx, asOf, maxSampled)
	if err != nil {
		return nil, 0, err
	}
	samples := fitSamples{}
	for _, name := range names {
		devices, err := s.trustedDevices(ctx, name)
		if err := cmp.Or(err, pace.Rest(ctx)); err != nil {
			return nil, 0, err
		}
		for _, d := range devices {
			samples.add(name, d)
		}
	}
	return samples, total, nil
}

// trustedDevices returns an account's devices without what live sessions have added. It
// returns none if the account is flagged, locked out, erased or damaged.
func (s *Service) trustedDevices(ctx context.Context, name string) ([]*profile.Device, error) {
	a, getErr := s.Store.Get(ctx, name)
	stored, stateErr := s.Store.State(ctx, name)
	if err := errors.Join(getErr, stateErr); errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	st, stateErr := s.decodeState(name, stored)
	p, profileErr := profile.Parse(s.Unfitted, a.Profile)
	if readable := stateErr == nil && profileErr == nil; !readable || st.suspect() {
		return nil, nil
	}
	return p.Devices, nil
}

func (st *state) suspect() bool {
	return len(st.screening.failed) >= decide.Tuning.MaxFailures || slices.ContainsFunc(st.sessions, (*liveSession).Flagged)
}

// add keeps an account's fullest device in each mode.
func (s fitSamples) add(name string, d *profile.Device) {
	kept, known := s[d.Mode][name]
	switch {
	case d.Len() < fit.Needs(d.Channel.Spec()), known && kept.Len() >= d.Len(), !known && len(s[d.Mode]) == fit.MaxAccounts:
	case s[d.Mode] == nil:
		s[d.Mode] = map[string]evidence.Input{name: d.Vouched()}
	default:
		s[d.Mode][name] = d.Vouched()
	}
}

// commonest returns the channel's mode that most accounts have, and their input in order
// of name, so that the same accounts give the same fit. Of two that are full it takes the first.
func (s fitSamples) commonest(spec *evidence.Spec) (mode string, inputs []evidence.Input) {
	mode = slices.MaxFunc(spec.Modes, func(a, b string) int { return len(s[a]) - len(s[b]) })
	for _, name := range slices.Sorted(maps.Keys(s[mode])) {
		inputs = append(inputs, s[mode][name])
	}
	return mode, inputs
}

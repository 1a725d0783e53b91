package tactus

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// A Sample is typing and the account that it belongs to.
type Sample struct {
	Account string
	Typing  timeline.Timeline
}

// Check returns the [ErrInvalid] for which the sample could not be enrolled.
func (s Sample) Check() error {
	if err := checkName(s.Account); err != nil {
		return err
	}
	if err := checkTyping(s.Typing); err != nil {
		return err
	}
	switch reason, _ := decide.Unusable(s.Typing); reason {
	case NoTyping:
		return invalid("there are no keystrokes to enrol")
	case TimerTooCoarse:
		return invalid("the times move in steps of %.0f ms, too coarse to learn from", s.Typing.Step())
	}
	return nil
}

// An Enrollment says what became of a sample.
type Enrollment struct {
	Account    string `json:"account"`
	Keystrokes int    `json:"keystrokes"` // in the sample
	Device     int    `json:"device"`     // the ID of the device that it went to
	Ready      bool   `json:"ready"`      // whether that device now has MinProfile keystrokes
}

func enrollment(account string, typing timeline.Timeline, device *profile.Device) Enrollment {
	return Enrollment{account, typing.Len(), device.ID, device.Keystrokes() >= MinProfile}
}

// Enroll adds typing to an account, which it makes if there is none. The typing
// is taken on trust to be the owner's. If it comes from a device that the
// profile does not know, the profile gains that device.
func (e *Engine) Enroll(ctx context.Context, account string, typing timeline.Timeline) (Enrollment, error) {
	enrolled, err := e.EnrollAll(ctx, []Sample{{account, typing}})
	if err != nil {
		return Enrollment{}, err
	}
	return enrolled[0], nil
}

// EnrollAll enrols the samples in order, on all cores, and stores all of them or none.
func (e *Engine) EnrollAll(ctx context.Context, samples []Sample) ([]Enrollment, error) {
	var accounts []string
	samplesOf := map[string][]int{}
	for i, s := range samples {
		if err := s.Check(); err != nil {
			return nil, err
		}
		if samplesOf[s.Account] == nil {
			accounts = append(accounts, s.Account)
		}
		samplesOf[s.Account] = append(samplesOf[s.Account], i)
	}

	enrolled, now := make([]Enrollment, len(samples)), e.now()
	err := e.editProfiles(ctx, accounts, func(account string, p *profile.Profile) (err error) {
		var sketch forgery.Memory
		if err := sketch.UnmarshalBinary(p.Sketch); err != nil {
			return err
		}
		key := e.replayKey(account)
		for _, i := range samplesOf[account] {
			typing, seen := samples[i].Typing, forgery.Memory{}
			enrolled[i] = enrollment(account, typing, p.Learn(e.model.inner, typing, now))
			key.Observe(typing, typing.Len(), &seen)
			sketch.Merge(&seen)
		}
		p.Sketch, err = sketch.MarshalBinary()
		return err
	})
	if err != nil {
		return nil, err
	}
	return enrolled, nil
}

// editProfiles applies edit to each of several distinct accounts, in one
// transaction. It works before it takes the store's lock, and runs edit again
// for an account that someone else changed in between.
func (e *Engine) editProfiles(ctx context.Context, accounts []string, edit func(string, *profile.Profile) error) error {
	apply := func(stored *store.Account) error {
		return e.editProfile(stored, func(p *profile.Profile) error { return edit(stored.Name, p) })
	}
	type draft struct {
		before []byte
		after  store.Account
	}
	accounts = slices.Sorted(slices.Values(accounts))
	drafts, err := parallel.TryMap(accounts, func(account string) (draft, error) {
		stored, err := e.load(ctx, account)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return draft{}, err
		}
		stored.Name = account
		before := stored.Profile
		err = apply(&stored)
		return draft{before, stored}, err
	})
	if err != nil {
		return err
	}
	return e.store.UpdateMany(ctx, accounts, func(stored *store.Account) error {
		i, _ := slices.BinarySearch(accounts, stored.Name)
		if !bytes.Equal(stored.Profile, drafts[i].before) {
			return apply(stored)
		}
		stored.Profile, stored.Cache = drafts[i].after.Profile, drafts[i].after.Cache
		return nil
	})
}

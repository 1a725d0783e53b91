package account

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/store"
)

// A Sample is input and the account that it belongs to.
type Sample struct {
	Account string
	Input   evidence.Sample
}

// An Enrollment says what became of a sample.
type Enrollment struct {
	Account    string
	Keystrokes int
	Device     int // that took most of the input
	Ready      bool
}

func (s *Service) learn(p *profile.Profile, sample Sample, now time.Time) Enrollment {
	e, most := Enrollment{Account: sample.Account, Keystrokes: s.Channels.Count(sample.Input, evidence.Keystrokes)}, 0
	for c, in := range s.Channels.In(sample.Input) {
		if _, unusable := c.Mode(in); unusable != "" {
			continue
		}
		d := p.Learn(c, in, now)
		if e.Ready = e.Ready || d.Ready() && c.Judges(); in.Len() > most {
			e.Device, most = d.ID, in.Len()
		}
	}
	return e
}

// EnrollScreened enrols a sample, unless it returns reasons to think it forged.
func (s *Service) EnrollScreened(ctx context.Context, sample Sample) (e Enrollment, forged []decide.Reason, _ error) {
	err := s.update(ctx, sample.Account, func(tx *transaction) error {
		if forged = tx.screen(sample.Input, true); forged == nil {
			tx.resetAttempts()
			e, tx.edit.Log = s.learn(tx.editProfile(), sample, tx.now), store.Enrolled
		}
		return nil
	})
	return e, forged, err
}

// sampledMarks bounds the room that each kind of input besides keystrokes takes in a
// profile's sketches. What its devices keep is known again without them.
const sampledMarks = 48

// EnrollAll enrols samples in order, on all cores, and stores all of them or none.
func (s *Service) EnrollAll(ctx context.Context, samples []Sample) ([]Enrollment, error) {
	samplesOf := map[string][]int{}
	for i, sample := range samples {
		samplesOf[sample.Account] = append(samplesOf[sample.Account], i)
	}
	names, enrolled, now := slices.Sorted(maps.Keys(samplesOf)), make([]Enrollment, len(samples)), s.now()
	_, err := parallel.TryMap(names, func(name string) (struct{}, error) {
		return struct{}{}, s.updateIfUsed(ctx, name, (*transaction).resetAttempts)
	})
	if err != nil {
		return nil, err
	}
	err = s.editProfiles(ctx, names, func(name string, p *profile.Profile) error {
		given, err := forgery.ParseSeen(p.Sketches)
		key := s.replayKey(name)
		for _, i := range samplesOf[name] {
			enrolled[i] = s.learn(p, samples[i], now)
			for c, in := range s.Channels.In(samples[i].Input) {
				var sketch forgery.Sketch
				c.Replayed(in, in.Len(), key, &sketch, nil)
				given.Of(c.Spec().Unit).Owner.Merge(&sketch)
			}
		}
		for _, c := range s.Channels {
			if sketches := given.Find(c.Spec().Unit); sketches != nil && c.Spec().Unit != evidence.Keystrokes {
				sketches.Owner.Thin(sampledMarks)
			}
		}
		p.Sketches = given.Append(nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return enrolled, nil
}

// editProfiles applies edit to each of some sorted, distinct accounts, in one write.
// It works before it takes the store's lock, and runs edit again for an account
// that someone else changed in between, or for all if the store's secrets may have.
func (s *Service) editProfiles(ctx context.Context, names []string, edit func(string, *profile.Profile) error) error {
	apply := func(a *store.Account) error {
		p, err := s.parseProfile(*a)
		if err != nil {
			return err
		}
		if err = edit(a.Name, p); err == nil {
			a.Cache = s.cache(p, p.Template())
			a.Profile, err = p.MarshalBinary()
		}
		return s.About(a.Name, err)
	}
	type draft struct {
		before []byte
		after  store.Account
	}
	generation := s.Store.Generation()
	drafts, err := parallel.TryMap(names, func(name string) (draft, error) {
		a, err := s.Store.Get(ctx, name)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return draft{}, s.About(name, err)
		}
		a.Name = name
		before := a.Profile
		err = apply(&a)
		return draft{before, a}, err
	})
	if err != nil {
		return err
	}
	return s.Store.UpdateMany(ctx, names, func(a *store.Account) error {
		i, _ := slices.BinarySearch(names, a.Name)
		if s.Store.Generation() != generation || !bytes.Equal(a.Profile, drafts[i].before) {
			return apply(a)
		}
		a.Profile, a.Cache = drafts[i].after.Profile, drafts[i].after.Cache
		return nil
	})
}

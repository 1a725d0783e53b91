package account

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// A Description is a profile with all that live sessions have added to it.
type Description struct {
	Name             string
	Created, Updated time.Time
	Outlines         []profile.Outline // by ID
	Devices          []*profile.Device // in the same order, or none from [Service.Outlines]
}

func (s *Service) describe(a store.Account) (Description, error) {
	p, err := s.parseProfile(a)
	if err != nil {
		return Description{}, err
	}
	d := Description{Name: a.Name, Created: a.Created.UTC(), Updated: a.Updated.UTC(), Devices: p.ByID()}
	for _, device := range d.Devices {
		d.Outlines = append(d.Outlines, device.Outline())
	}
	return d, nil
}

// Describe returns the named account.
func (s *Service) Describe(ctx context.Context, name string) (Description, error) {
	a, err := s.load(ctx, name)
	if err != nil {
		return Description{}, err
	}
	return s.describe(a)
}

// All yields every account, sorted by name.
func (s *Service) All(ctx context.Context) iter.Seq2[Description, error] {
	return s.afterFlush(ctx, store.ListWhole(ctx, s.Store, s.describe))
}

// Outlines is All without the devices' input. It reads a profile only if its cache has no outlines.
func (s *Service) Outlines(ctx context.Context) iter.Seq2[Description, error] {
	type summary struct {
		created, updated int64 // in Unix milliseconds, which take less room
		outlines         []byte
	}
	keep := func(c store.Change) summary {
		var outlines []byte
		if strings.HasPrefix(c.Cache.Model, profile.CacheVersion) { // whatever the model
			outlines, _ = profile.SplitCache(c.Cache.Vectors)
		}
		return summary{c.Created.UnixMilli(), c.Updated.UnixMilli(), slices.Clone(outlines)}
	}
	return s.afterFlush(ctx, store.List(ctx, s.Store, keep, func(name string, kept summary) (d Description, _ error) {
		if outlines, _ := profile.ParseOutlines(s.Channels, kept.outlines); outlines != nil {
			return Description{Name: name, Created: time.UnixMilli(kept.created).UTC(), Updated: time.UnixMilli(kept.updated).UTC(), Outlines: outlines}, nil
		}
		a, err := s.Store.Get(ctx, name)
		if err == nil {
			d, err = s.describe(a)
		}
		d.Devices = nil
		return d, err
	}))
}

func (s *Service) afterFlush(ctx context.Context, list iter.Seq2[Description, error]) iter.Seq2[Description, error] {
	return func(yield func(Description, error) bool) {
		if err := s.flushAll(ctx); err != nil {
			yield(Description{}, err)
			return
		}
		list(yield)
	}
}

// Sessions returns the live ones among up to limit sessions before an ID, newest
// first. Next is zero if there are no more.
func (s *Service) Sessions(ctx context.Context, before store.ID, limit int) (live []Status, next store.ID, _ error) {
	records, err := s.Store.Records(ctx, store.Session, before, limit+1)
	if len(records) > limit {
		records, next = records[:limit], records[limit-1].ID
	}
	for _, r := range records {
		var status Status
		err := s.withSession(ctx, r.ID, func(*liveSession) bool { return true }, func(tx *transaction, live *liveSession) error {
			status = tx.status(live, session.Query{})
			return nil
		})
		if err == nil {
			live = append(live, status)
		} else if !errors.Is(err, ErrNoSession) && s.Store.SkipDamage(err) != nil {
			return nil, 0, err
		}
	}
	return live, next, err
}

// An Export is all that is kept under a name.
type Export struct {
	Description
	Sessions                    []SessionExport
	Presses                     []PressBatch
	ReplayMarks, FailedAttempts int
}

// A SessionExport is all that is kept of a session.
type SessionExport struct {
	Status
	History []history.Window
	Input   evidence.Sample
}

// Export returns all that is kept under a name, enrolled or not, and logs that.
func (s *Service) Export(ctx context.Context, name string) (export Export, _ error) {
	used := false
	err := s.updateIfUsed(ctx, name, func(tx *transaction) {
		used = tx.version != store.Version{}
		export = Export{Presses: tx.pressBatches(), ReplayMarks: tx.screening.seen.Marks(), FailedAttempts: len(tx.screening.failed)}
		for _, live := range tx.sessions {
			export.Sessions = append(export.Sessions, SessionExport{tx.status(live, session.Query{}), live.History(), live.Recent()})
		}
	})
	if err == nil {
		export.Description, err = s.Describe(ctx, name)
	}
	if err == nil || used && errors.Is(err, store.ErrNotFound) {
		export.Name, err = name, s.Store.Note(ctx, store.Exported, name)
	}
	return export, err
}

package store

import (
	"context"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestAnEditThatNobodyWaitsForIsDropped(t *testing.T) {
	s, err := Open(t.Context(), Options{Dir: t.TempDir()})
	must.Succeed(t, err)
	defer func() { must.Succeed(t, s.Close()) }()
	version := commit(t, s, Edit{Name: "a", Put: []Record{newRecord(t, s, Screening, "")}})

	// An update keeps the one writer until it is let go.
	holding, release, updated := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		updated <- s.Update(t.Context(), "b", func(*Account) error {
			close(holding)
			<-release
			return nil
		})
	}()
	<-holding
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	first := submit(t, s, Edit{Name: "a", From: version})
	wantError(t, first.Wait(ctx), ErrUnavailable)
	late, err := s.Submit(ctx, Edit{Name: "a", From: first.Version})
	must.Succeed(t, err)
	close(release)

	must.Succeed(t, <-updated)
	must.Succeed(t, first.Wait(t.Context()))
	wantError(t, late.Wait(t.Context()), ErrConflict) // so another caller tries again
	wantError(t, late.Wait(ctx), context.DeadlineExceeded)
	if got := stateOfA(t, s).Version; got != first.Version {
		t.Error("the late edit was made")
	}
}

func TestClosingFinishesEditsAndRefusesMore(t *testing.T) {
	s := must.Have(Open(t.Context(), Options{Dir: t.TempDir()}))(t)
	last := submit(t, s, Edit{Name: "a", Put: []Record{newRecord(t, s, Screening, "")}})
	must.Succeed(t, s.Close())
	must.Succeed(t, last.Wait(t.Context()))
	_, err := s.Submit(t.Context(), Edit{Name: "a", From: last.Version})
	wantError(t, err, ErrUnavailable)
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
)

// A visit is a live session, and the jobs that it has yet to send.
type visit struct {
	account, id, token  string
	browser             *rig.Browser
	input               client.Sample // that is in no job yet
	batches, keystrokes int           // that are
	jobs                [][][]byte    // each of some requests
}

func forEach(ctx context.Context, subjects int, do func(ctx context.Context, subject int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for subject := range subjects {
		group.Go(func() error { return do(ctx, subject) })
	}
	return group.Wait()
}

// enroll goes through a server, so that the store is in that build's own format.
func (o options) enroll(ctx context.Context, program meter.Program, store rig.Store) error {
	if o.fitted {
		return o.enrollAndFit(ctx, store)
	}
	server, err := store.Serve(program)
	if err != nil {
		return err
	}
	defer server.Stop()
	err = forEach(ctx, o.sessions, func(ctx context.Context, subject int) error {
		_, err := server.EnrollSample(ctx, rig.Name(subject), o.input(subject, 0, o.enrolled))
		if problem, ok := errors.AsType[*client.Error](err); ok && problem.Reasons != nil {
			_, err = server.EnrollSample(ctx, rig.Name(subject), o.input(subject+o.sessions, 0, o.enrolled)) // That one read as a machine.
		}
		return err
	})
	// Otherwise the next server would be fitting while it is measured. The first release has no such command.
	_ = program.Command(store.Variables(), "fit").Run()
	return err
}

// enrollAndFit dates the fit a day back. A server looks each minute whether a profile has
// changed since, and then fits again.
func (o options) enrollAndFit(ctx context.Context, store rig.Store) (err error) {
	now := time.Now()
	engine, err := tactus.Open(ctx, tactus.Config{Dir: store.Dir, Database: store.Database, EncryptionKey: store.Key, Now: func() time.Time { return now }})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	err = forEach(ctx, o.sessions, func(ctx context.Context, subject int) error {
		steps, err := json.Marshal(o.input(subject, 0, o.enrolled).Pointer)
		if err == nil {
			_, err = engine.EnrollAll(ctx, []tactus.Sample{{Account: rig.Name(subject), Typing: rig.Crowd.Session(subject, 0, 600), Input: tactus.Input{pointer.Name: steps}}})
		}
		return err
	})
	if now = now.AddDate(0, 0, -1); err == nil {
		_, err = engine.Fit(ctx)
	}
	if err == nil && !engine.Judges(pointer.Name) {
		return errors.New("the pointer's fit was not adopted; use more sessions")
	}
	return err
}

func reportFit(ctx context.Context, store rig.Store, start time.Time) error {
	engine, err := store.Open(ctx)
	if err != nil {
		return err
	}
	report, err := admin.Of(engine).Accounts.LastFit(ctx)
	if report.Time.After(start) {
		fmt.Printf("the server began a fit after %v, and finished it\n", report.Time.Sub(start).Round(time.Second))
	} else {
		fmt.Println("no whole fit fell within the run; one of 90 seconds leaves time for it")
	}
	return errors.Join(err, engine.Close())
}

// startVisits gives each session a different head start, so that their long
// windows and profile updates come at different times, as real sessions' do.
func (o options) startVisits(ctx context.Context, servers []*rig.Server) ([]visit, error) {
	visits := make([]visit, o.sessions)
	err := forEach(ctx, len(visits), func(ctx context.Context, subject int) error {
		session, err := servers[0].StartSession(ctx, rig.Name(subject), false)
		if err != nil {
			return err
		}
		v, warm := &visits[subject], o.warm+rand.New(rand.NewPCG(1, uint64(subject))).IntN(o.warm+1)
		*v = visit{account: rig.Name(subject), id: session.ID, token: session.Token, jobs: make([][][]byte, (o.jobs()+o.sessions-1-subject)/o.sessions)}
		if v.input = o.input(subject, 1, warm+len(v.jobs)*o.size); o.keyed {
			v.browser = rig.NewBrowser()
		}
		for _, server := range servers { // Each has seen the session before.
			if err := server.AddBatch(ctx, v.batch(warm/len(servers))); err != nil {
				return err
			}
		}
		for round := range v.jobs {
			for _, c := range o.job(v, o.size) {
				v.jobs[round] = append(v.jobs[round], servers[round%len(servers)].Request(c.path, c.body))
			}
		}
		v.input = client.Sample{}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// This comes last, since the first change to a profile makes a fit due.
	return visits, forEach(ctx, len(visits), func(ctx context.Context, subject int) (err error) {
		if rand.New(rand.NewPCG(2, uint64(subject))).Float64() < o.trusted {
			_, err = servers[len(servers)-1].ConfirmSession(ctx, visits[subject].id)
		}
		return err
	})
}

// Command load measures the service under a steady stream of one kind of work. It starts
// servers of its own on loopback, with a store that it deletes afterwards.
//
// Jobs are sent on a fixed schedule however slow the answers are, and each
// one's latency runs from when it was due. So a server that falls behind shows it there.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
)

type options struct {
	work
	sessions, replicas     int
	trusted                float64
	duration               time.Duration
	dir, database, against string
}

// spareTime is how long setting up may take, and then how long answers may lag.
const spareTime = 10 * time.Minute

func main() {
	var o options
	name := flag.String("work", "keys", "keys, mouse, check, verify or enroll")
	rate := flag.Int("rate", 0, "jobs a second, if not the usual for the work")
	size := flag.Int("size", 0, "keystrokes or steps in each job, if not the usual for the work")
	flag.IntVar(&o.sessions, "sessions", 10_000, "live sessions, each of its own account")
	flag.IntVar(&o.replicas, "replicas", 1, "servers, which take each session's jobs in turn")
	flag.Float64Var(&o.trusted, "trusted", 0.1, "share of sessions that are trusted, and so are learnt")
	flag.DurationVar(&o.duration, "duration", 30*time.Second, "how long to measure")
	flag.StringVar(&o.dir, "dir", "", "where to put the store, if not among temporary files; it should be a real disk")
	flag.StringVar(&o.database, "database", "", "put the store in a new database on the PostgreSQL server at this URL")
	flag.StringVar(&o.against, "against", "", "also measure the build of tactus in this file, and give the ratios to it")
	flag.Parse()
	o.work = works[*name]
	o.rate, o.size = cmp.Or(*rate, o.rate), cmp.Or(*size, o.size)
	rig.Main("load", o.compare)
}

func (o options) jobs() int { return int(float64(o.rate) * o.duration.Seconds()) }

func (o options) compare(ctx context.Context, program meter.Program) (err error) {
	if o.job == nil || min(o.sessions, o.replicas, o.rate, o.size, o.jobs()) < 1 {
		return errors.New("the work must be one of those listed, and the sessions, replicas, rate, size and duration above zero")
	}
	builds := []meter.Program{program}
	if o.against != "" {
		other, err := program.Beside(o.against)
		if err != nil {
			return err
		}
		builds = append(builds, other)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(len(builds))*(o.duration+2*spareTime))
	defer cancel()
	trials := make([]trial, len(builds))
	for i, build := range builds {
		defer func() { err = errors.Join(err, trials[i].close()) }()
		if err := o.prepare(ctx, &trials[i], build); err != nil {
			return err
		}
	}

	const connecting = 100 * time.Millisecond
	var group errgroup.Group
	start := time.Now().Add(connecting)
	for i := range trials {
		group.Go(func() error { return o.run(ctx, &trials[i], schedule{start, o.rate, i, len(trials)}) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := o.report(ctx, trials[0], start); err != nil || o.against == "" {
		return err
	}
	fmt.Printf("\n%s:\n", o.against)
	err = o.report(ctx, trials[1], start)
	ours, theirs := trials[0].used, trials[1].used
	fmt.Printf("\nratios: %.2f of its CPU, %.2f of its allocation\n", ours.CPUSeconds/theirs.CPUSeconds, ours.AllocatedBytes/theirs.AllocatedBytes)
	return err
}

// A trial is one build's part in a run.
type trial struct {
	store   rig.Store
	remove  func() error // the store, once there is one
	servers []*rig.Server
	visits  []visit

	latencies []time.Duration
	used      rig.Usage // by the servers together
}

func (o options) prepare(ctx context.Context, t *trial, build meter.Program) (err error) {
	if t.store, t.remove, err = rig.Scratch(ctx, o.dir, o.database); err != nil {
		return err
	}
	if err := o.enroll(ctx, build, t.store); err != nil {
		return err
	}
	for range o.replicas {
		server, err := t.store.Serve(build)
		if err != nil {
			return err
		}
		t.servers = append(t.servers, server)
	}
	t.visits, err = o.startVisits(ctx, t.servers)
	return err
}

func (t *trial) close() error {
	for _, server := range t.servers {
		server.Stop()
	}
	if t.remove == nil {
		return nil
	}
	return t.remove()
}

func (o options) run(ctx context.Context, t *trial, when schedule) (err error) {
	t.used, err = watch(t.servers, func() (err error) {
		t.latencies, err = offer(ctx, t.servers, t.visits, o.jobs(), when)
		return err
	})
	return err
}

func (o options) report(ctx context.Context, t trial, start time.Time) (err error) {
	total := float64(o.jobs())
	fmt.Printf("%d %s over %d sessions, %d a second\n", o.jobs(), o.title, o.sessions, o.rate)
	fmt.Printf("latency: median %v, p99 %v, worst %v\n", rig.Quantile(t.latencies, 0.5), rig.Quantile(t.latencies, 0.99), rig.Quantile(t.latencies, 1))
	fmt.Printf("server: %.0f µs of CPU and %.1f kB allocated for each, %.0f MB resident at most\n",
		1e6*t.used.CPUSeconds/total, t.used.AllocatedBytes/1e3/total, t.used.ResidentBytes/1e6)
	if o.fitted {
		err = reportFit(ctx, t.store, start)
	}
	return errors.Join(err, audit(ctx, t.servers[0], t.visits))
}

// watch returns what the servers take while do runs, with the most that any one had resident.
func watch(servers []*rig.Server, do func() error) (used rig.Usage, err error) {
	add := func(sign float64) {
		for _, server := range servers {
			u, usageErr := server.Usage()
			used.CPUSeconds, used.AllocatedBytes = used.CPUSeconds+sign*u.CPUSeconds, used.AllocatedBytes+sign*u.AllocatedBytes
			used.ResidentBytes, err = max(used.ResidentBytes, u.ResidentBytes), errors.Join(err, usageErr)
		}
	}
	add(-1)
	done := make(chan error)
	go func() { done <- do() }()
	for {
		select {
		case <-time.After(time.Second):
			add(0)
		case doErr := <-done:
			add(1)
			return used, errors.Join(doErr, err)
		}
	}
}

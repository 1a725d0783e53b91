// Command load measures the service under a steady stream of one kind of work. It starts
// servers of its own on loopback, with a store that it deletes afterwards.
//
// Jobs are sent on a fixed schedule however slow the answers are, and each
// one's latency runs from when it was due.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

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

func (o options) compare(ctx context.Context, program meter.Program) error {
	if o.job == nil || min(o.sessions, o.replicas, o.rate, o.size, o.jobs()) < 1 {
		return errors.New("the work must be one of those listed, and the sessions, replicas, rate, size and duration above zero")
	}
	ours, err := o.measure(ctx, program)
	if err != nil || o.against == "" {
		return err
	}
	fmt.Printf("\n%s:\n", o.against)
	other, err := filepath.Abs(o.against)
	if err := errors.Join(err, os.Remove(program.Path("tactus")), os.Symlink(other, program.Path("tactus"))); err != nil {
		return err
	}
	theirs, err := o.measure(ctx, program)
	if err == nil {
		fmt.Printf("\nratios: %.2f of its CPU, %.2f of its allocation\n", ours.CPUSeconds/theirs.CPUSeconds, ours.AllocatedBytes/theirs.AllocatedBytes)
	}
	return err
}

// measure prints and returns what the servers took together.
func (o options) measure(ctx context.Context, program meter.Program) (used rig.Usage, err error) {
	ctx, cancel := context.WithTimeout(ctx, o.duration+2*spareTime)
	defer cancel()
	store, remove, err := rig.Scratch(ctx, o.dir, o.database)
	if err != nil {
		return used, err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if err := o.enroll(ctx, program, store); err != nil {
		return used, err
	}
	servers := make([]*rig.Server, o.replicas)
	for i := range servers {
		if servers[i], err = store.Serve(program); err != nil {
			return used, err
		}
		defer servers[i].Stop()
	}
	visits, err := o.startVisits(ctx, servers)
	if err != nil {
		return used, err
	}

	var latencies []time.Duration
	start, total := time.Now(), float64(o.jobs())
	used, err = watch(servers, func() (err error) {
		latencies, err = offer(ctx, servers, visits, o.jobs(), o.rate)
		return err
	})
	if err != nil {
		return used, err
	}
	fmt.Printf("%d %s over %d sessions, %.0f a second\n", o.jobs(), o.title, o.sessions, total/time.Since(start).Seconds())
	fmt.Printf("latency: median %v, p99 %v, worst %v\n", rig.Quantile(latencies, 0.5), rig.Quantile(latencies, 0.99), rig.Quantile(latencies, 1))
	fmt.Printf("server: %.0f µs of CPU and %.1f kB allocated for each, %.0f MB resident at most\n",
		1e6*used.CPUSeconds/total, used.AllocatedBytes/1e3/total, used.ResidentBytes/1e6)
	if o.fitted {
		err = reportFit(ctx, store, start)
	}
	return used, errors.Join(err, audit(ctx, servers[0], visits))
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

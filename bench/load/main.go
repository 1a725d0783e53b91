// Command load measures the service under a steady stream of batches. It starts
// a server of its own on loopback, with a store that it deletes afterwards.
//
// Batches are sent on a fixed schedule however slow the answers are, and each
// one's latency runs from when it was due.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
)

type options struct {
	sessions, rate, keys, enrolled, warm int
	checks                               bool
	trusted                              float64
	duration                             time.Duration
	dir, database                        string
}

// spareTime is how long setting up may take, and then how long answers may lag.
const spareTime = 5 * time.Minute

func main() {
	var o options
	flag.IntVar(&o.sessions, "sessions", 10_000, "live sessions, each of its own account")
	flag.IntVar(&o.rate, "rate", 3000, "batches a second")
	flag.BoolVar(&o.checks, "checks", false, "send checks, each with a label and a context, in the place of batches")
	flag.IntVar(&o.keys, "keys", 20, "keystrokes a batch")
	flag.IntVar(&o.enrolled, "enrolled", 600, "keystrokes that enrol each account")
	flag.IntVar(&o.warm, "warm", 300, "keystrokes that each session has at least had before the measurement")
	flag.Float64Var(&o.trusted, "trusted", 0.1, "share of sessions that are trusted, and so are learnt")
	flag.DurationVar(&o.duration, "duration", 30*time.Second, "how long to measure")
	flag.StringVar(&o.dir, "dir", "", "where to put the store, if not among temporary files; it should be a real disk")
	flag.StringVar(&o.database, "database", "", "put the store in a new database on the PostgreSQL server at this URL")
	flag.Parse()
	rig.Main("load", o.run)
}

func (o options) run(ctx context.Context, program meter.Program) (err error) {
	total := int(float64(o.rate) * o.duration.Seconds())
	if min(o.sessions, o.rate, o.keys, o.enrolled, total) < 1 || o.warm < 0 {
		return errors.New("the sessions, rate, keys, enrolled keystrokes and duration must be above zero")
	}
	ctx, cancel := context.WithTimeout(ctx, o.duration+2*spareTime)
	defer cancel()
	store, remove, err := rig.Scratch(ctx, o.dir, o.database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if err := store.Fill(ctx, o.sessions, o.enrolled); err != nil {
		return err
	}
	server, err := store.Serve(program)
	if err != nil {
		return err
	}
	defer server.Stop()
	visits, err := startVisits(ctx, server, o, (total+o.sessions-1)/o.sessions)
	if err != nil {
		return err
	}

	before, err := server.Usage()
	if err != nil {
		return err
	}
	start := time.Now()
	latencies, err := offer(ctx, server.Address, visits, total, o.rate)
	took := time.Since(start)
	if err != nil {
		return err
	}
	after, err := server.Usage()
	if err != nil {
		return err
	}

	sent := fmt.Sprintf("batches of %d keystrokes", o.keys)
	if o.checks {
		sent = "checks"
	}
	fmt.Printf("%d %s over %d sessions, %.0f a second\n", total, sent, o.sessions, float64(total)/took.Seconds())
	fmt.Printf("latency: median %v, p99 %v, worst %v\n", rig.Quantile(latencies, 0.5), rig.Quantile(latencies, 0.99), rig.Quantile(latencies, 1))
	fmt.Printf("server: %.0f µs of CPU each, %.0f MB resident\n", 1e6*(after.CPUSeconds-before.CPUSeconds)/float64(total), after.ResidentBytes/1e6)
	return audit(ctx, server, visits)
}

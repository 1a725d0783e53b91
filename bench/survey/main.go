//go:build unix

// Command survey times every command, HTTP call and library entry on a small
// input, a usual one and ten times that, and prints a Markdown table. The inputs
// are simulated from a fresh seed, so nothing can have been tuned to them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/simulate"
)

type options struct {
	Filter   *regexp.Regexp `arg:"" optional:"" default:"." help:"Time only the rows whose work and input, joined by a space, match this."`
	Headline bool           `help:"Time only the rows that docs/speed.md shows."`
	Seed     uint64         `help:"Repeat the inputs of an earlier run."`
}

// A size is a usual input. The small one is a tenth of it.
type size struct {
	usual int
	unit  string
}

// A job is one row of the table.
type job struct {
	headline bool
	name     string
	size
	measure func(n int) (meter.Usage, error)
}

func main() {
	var o options
	command := kong.Parse(&o, kong.Name("survey"), kong.Description("Time all of Tactus at three sizes, on one core."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // so that the inputs are deleted
	defer stop()
	command.FatalIfErrorf(meter.WithProgram(func(p meter.Program) error { return o.run(ctx, p) }))
}

func (o options) run(ctx context.Context, program meter.Program) (err error) {
	for o.Seed == 0 {
		o.Seed = rand.Uint64N(1e9)
	}
	f := &fixture{ctx: ctx, people: simulate.Population{Seed: o.Seed}, dir: program.Path("fixture"), sites: map[int]*fixture{}}
	defer func() { err = errors.Join(err, f.close()) }()

	fmt.Printf("Processor time on one core (%s), from --seed %d\n\n%s\n", kernel.Level(), o.Seed, meter.Header)
	var steep []string
	// Commands come first, while this process is smaller than they are.
	for _, j := range slices.Concat(shell{program, f}.commands(), f.requests(), f.entries(), f.fitted().channels(), f.wholeSite()) {
		row := meter.Row{Work: j.name}
		if j.usual > 0 {
			row.Input = meter.Count(j.usual, j.unit)
		}
		if o.Headline && !j.headline || !o.Filter.MatchString(row.Work+" "+row.Input) {
			continue
		}
		growth, err := j.fill(&row)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		if fmt.Println(row); growth > steepGrowth {
			steep = append(steep, fmt.Sprintf("%s on %s grows faster than its input: %.0f times for ten", row.Work, row.Input, growth))
		}
	}
	for _, line := range steep {
		fmt.Print("\n", line, "\n")
	}
	return nil
}

// steepGrowth leaves room for sorting, and for falling out of the caches.
const steepGrowth = 15

// fill measures each size, and returns by how much time or memory grew over the last step.
func (j job) fill(row *meter.Row) (growth float64, _ error) {
	usual, err := j.best(j.usual)
	if row.Usual, row.Bytes = usual.Seconds, usual.Bytes; err != nil || j.usual == 0 {
		return 0, err
	}
	small, err := j.best(j.usual / 10)
	if err != nil {
		return 0, err
	}
	tenfold, err := j.best(j.usual * 10)
	row.Small, row.Tenfold, row.Bytes = small.Seconds, tenfold.Seconds, tenfold.Bytes
	const slightBytes = 100_000
	return max(tenfold.Seconds/usual.Seconds, tenfold.Bytes/max(usual.Bytes, slightBytes)), err
}

// rounds is the most times that anything is measured at one size.
const rounds = 3

// best repeats only quick work, which noise distorts the most.
func (j job) best(n int) (meter.Usage, error) {
	const slow = 0.3 // seconds
	best := meter.Usage{Seconds: math.Inf(1), Bytes: math.Inf(1)}
	for range rounds {
		u, err := j.measure(n)
		if best = (meter.Usage{Seconds: min(best.Seconds, u.Seconds), Bytes: min(best.Bytes, u.Bytes)}); err != nil || u.Seconds > slow {
			return best, err
		}
	}
	return best, nil
}

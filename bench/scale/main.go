//go:build unix

// Command scale measures a large store of simulated accounts beside one of a
// thousand. It makes the large one if need be, and keeps it: an interrupted run
// goes on where it stopped.
//
// For PostgreSQL, set TACTUS_ENCRYPTION_KEY. Restoring a backup of an embedded
// store that this command made is the quick way to fill the database.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	smallAccounts = 1000
	enrolled      = 600 // keystrokes
)

type options struct {
	large                  rig.Store
	accounts, probes, keys int
	seed                   uint64
	work                   string
}

func main() {
	o := options{large: rig.Store{Key: os.Getenv("TACTUS_ENCRYPTION_KEY")}}
	flag.StringVar(&o.large.Dir, "dir", "", "the directory of the large store")
	flag.StringVar(&o.large.Database, "database", "", "or the URL of its PostgreSQL database")
	flag.IntVar(&o.accounts, "accounts", 1_000_000, "accounts in the large store")
	flag.IntVar(&o.probes, "probes", 1000, "samples to identify, and to verify on each store")
	flag.IntVar(&o.keys, "keys", 300, "keystrokes a sample")
	flag.Uint64Var(&o.seed, "seed", uint64(time.Now().Unix()), "picks the accounts and the samples")
	flag.StringVar(&o.work, "work", "commands,restore,identify,verify", "what to measure; the commands are list, identify and fit")
	flag.Parse()
	rig.Main("scale", o.run)
}

func (o options) run(ctx context.Context, program meter.Program) (err error) {
	if min(o.accounts-1, o.probes, o.keys) < 1 {
		return errors.New("it takes at least two accounts, one probe and one key")
	}
	if o.large.Dir != "" { // Commands run in another directory.
		if o.large.Dir, err = filepath.Abs(o.large.Dir); err != nil {
			return err
		}
	}
	if err := o.large.Fill(ctx, o.accounts, enrolled); err != nil {
		return err
	}
	size, err := o.large.Bytes(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d accounts of %d keystrokes take %d bytes each; samples have %d keystrokes; seed %d\n", o.accounts, enrolled, size/int64(o.accounts), o.keys, o.seed)

	// Commands come first, while this process is smaller than they are. Identifying also
	// brings the store into the system's cache, for verifying.
	rng := rand.New(rand.NewPCG(o.seed, 0))
	for work := range strings.SplitSeq(o.work, ",") {
		switch work {
		case "commands":
			err = measureCommands(program, o.large)
		case "restore":
			err = measureRestore(ctx, program, o.large)
		case "identify":
			err = measureIdentify(ctx, o.large, draw(rng, o.accounts, 1+o.probes, o.keys))
		case "verify":
			err = o.verifyOnBoth(ctx, program, rng)
		default:
			err = fmt.Errorf("there is no work named %q", work)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o options) verifyOnBoth(ctx context.Context, program meter.Program, rng *rand.Rand) (err error) {
	// The small store is new each time, or its accounts would remember more of earlier runs than the large one's do.
	small, remove, err := rig.Scratch(ctx, o.large.Dir, o.large.Database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if err := small.Fill(ctx, smallAccounts, enrolled); err != nil {
		return err
	}
	return measureVerify(ctx, o, program, rng, small)
}

// A probe is new typing by an account's owner.
type probe struct {
	owner  string
	typing timeline.Timeline
	found  tactus.Identification // once it has been identified
}

// draw returns probes of up to n different accounts.
func draw(rng *rand.Rand, accounts, n, keys int) (probes []probe) {
	for _, subject := range rng.Perm(accounts)[:min(n, accounts)] {
		probes = append(probes, probe{owner: rig.Name(subject), typing: rig.Crowd.Session(subject, 1+rng.IntN(1<<30), keys)})
	}
	return probes
}

func (p probe) keys() []timeline.Keystroke { return slices.Concat(p.typing.Segments...) }

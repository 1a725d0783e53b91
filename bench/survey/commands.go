//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

var (
	keystrokes = size{1000, "keystrokes"}
	typists    = size{1000, "typists"}
	accounts   = size{1000, "accounts"}
	sittings   = size{4000, "presses a sitting"}

	// Odd shapes.
	long   = size{10_000, "keystrokes in one sample"}
	paused = size{10_000, "keystrokes with long pauses"}
	tiny   = size{10_000, "tiny samples"}
)

// commands are written with $n for the size, $run for a count of that size's runs,
// $new for an unused path, and @name for an input of that size.
func (s shell) commands() []job {
	return []job{
		s.command(true, "--version", "", size{}),
		s.command(false, "model", "", size{}),
		s.command(false, "completion", "bash", size{}),
		s.command(false, "enroll", "@one.csv --data $new", keystrokes),
		s.command(true, "verify", "@later.csv --data @account", keystrokes),
		s.command(false, "compare", "@one.csv @later.csv", keystrokes),
		s.command(false, "authorship", "@later.csv --data @account", keystrokes),
		s.command(false, "authorship --report", "$new.html @later.csv --data @account", keystrokes),
		s.command(false, "inspect", "@one.csv", keystrokes),
		s.command(false, "inspect --report", "$new.html @one.csv", keystrokes),

		s.command(true, "enroll", "@many.parquet --data $new", typists),
		s.command(true, "verify", "@probes.parquet --data @store", typists),
		s.command(true, "identify", "@probes.parquet --data @store", size{200, "typists"}),
		s.command(false, "accounts list", "--data @store", accounts),
		s.command(false, "accounts show", "typist-1 --data @store", accounts),
		s.command(false, "accounts export", "typist-1 --data @store", accounts),
		s.command(false, "accounts remove-device", "typist-2$run 1 --data @store", accounts),
		s.command(false, "accounts erase", "typist-3$run --data @store", accounts),
		s.command(false, "accounts duplicates", "--data @store", accounts),
		s.command(false, "fit", "--data @store", accounts),
		s.command(false, "scan", "--data @store", accounts),
		s.command(false, "keys create", "--data @store", accounts),
		s.command(false, "keys list", "--data @store", accounts),
		s.command(false, "log", "--data @store", accounts),
		s.command(true, "backup", "$new --data @store", accounts),
		s.command(true, "restore", "@backup --replace --data @store", accounts),
		s.command(false, "rotate-key", "--data @store", accounts),

		s.command(false, "simulate", "--subjects $n --keystrokes 620", typists),
		s.command(true, "convert", "@many.csv -o $new.parquet", size{1000, "typists, CSV to Parquet"}),
		s.command(false, "convert", "@many.parquet -o $new.csv", size{1000, "typists, Parquet to CSV"}),
		s.command(false, "convert", "@many.jsonl -o $new.tsv", size{1000, "typists, JSON Lines to TSV"}),
		s.command(false, "convert", "@many.tsv -o $new.jsonl", size{1000, "typists, TSV to JSON Lines"}),
		s.command(true, "embed --json", "@many.parquet", typists),
		s.command(false, "embed -o", "$new.parquet @many.parquet", typists),
		s.command(false, "embed --split -o", "$new.csv @many.parquet", size{1000, "typists, to CSV"}),
		s.command(false, "embed --window", "100 --stride 50 -o $new.parquet @many.parquet", size{200, "typists"}),
		s.command(true, "inspect", "@many.parquet", size{200, "typists"}),
		s.command(true, "eval", "@many.parquet", typists),
		s.command(false, "eval --report", "$new.html @many.parquet", typists),
		s.command(false, "eval --sweep", "20,50,100,300 @many.parquet", typists),
		s.command(false, "eval --by", "group @labelled.csv", typists),
		s.command(false, "eval --baseline", "@many.parquet", typists),
		s.command(false, "eval --scores", "$new.parquet @many.parquet", size{200, "typists"}),
		s.command(false, "eval --protocol entries", "@entries.parquet", size{50, "typists"}),
		s.command(false, "eval --protocol killourhy-maxion", "@repeats.parquet", size{30, "typists"}),
		s.command(false, "eval --protocol verify", "@many.parquet", typists),
		s.command(true, "eval --protocol takeover", "@visits.parquet", size{200, "typists"}),
		s.command(true, "eval --model pointer", "@pointer.parquet", size{100, "mice"}),
		s.command(true, "eval --model touch", "@touch.parquet", sittings),
		s.command(false, "eval --model keysens-discriminant", "@touch.parquet", sittings),
		s.command(false, "eval --model keysens-generative", "@touch.parquet", sittings),
		s.command(false, "fit-touch", "@touch.parquet -o $new", sittings),
		s.command(false, "inspect --report", "$new.html @touch.parquet", sittings),
		s.command(false, "study clocks", "@many.parquet", size{200, "typists"}),
		s.command(false, "study skew", "@many.parquet", size{200, "typists"}),
		s.command(false, "study scaling", "@many.parquet", typists),
		s.command(false, "study independence", "@many.parquet", typists),
		s.command(false, "study permanence", "@visits.parquet", size{200, "typists"}),
		s.command(true, "study profiling", "@labelled.csv", typists),
		s.command(false, "study shift", "--label group @labelled.csv", typists),
		s.command(true, "audit", "@many.parquet", size{500, "typists"}),

		s.command(false, "enroll", "@entries.parquet --data $new", size{100, "typists' entries"}),
		s.command(false, "verify", "@entries.parquet --data @entered", size{100, "typists' entries"}),

		s.command(false, "enroll", "@one.csv --data $new", long),
		s.command(false, "verify", "@later.csv --data @account", long),
		s.command(true, "inspect --report", "$new.html @one.csv", long),
		s.command(false, "enroll", "@paused.csv --data $new", paused),
		s.command(false, "embed", "@paused.csv", paused),
		s.command(false, "inspect --report", "$new.html @paused.csv", paused),
		s.command(false, "convert", "@tiny.parquet -o $new.parquet", tiny),
		s.command(true, "embed", "@tiny.parquet", tiny),
		s.command(false, "inspect", "@tiny.parquet", size{1000, tiny.unit}),
		s.command(false, "enroll --account", "ann @tiny.parquet --data $new", size{1000, tiny.unit}),

		// These come last, since making a site makes this process large.
		s.command(false, "history", "--data @site", members),
		s.command(false, "fit", "--data @site", members),
		s.command(false, "scan", "--data @site", members),
		s.command(false, "verify", "@mouse.parquet --data @site", members),
	}
}

// recipes are the commands that make inputs, each at $out.
var recipes = map[string]string{
	"one.csv":         "simulate --seed $seed -o $out --subjects 1 --keystrokes $n",
	"later.csv":       "simulate --seed $seed -o $out --subjects 1 --keystrokes $n --first-session 2",
	"many.parquet":    "simulate --seed $seed -o $out --subjects $n --keystrokes 620",
	"probes.parquet":  "simulate --seed $seed -o $out --subjects $n --keystrokes 300 --first-session 2",
	"visits.parquet":  "simulate --seed $seed -o $out --subjects $n --keystrokes 2000",
	"tiny.parquet":    "simulate --seed $seed -o $out --subjects $n --keystrokes 55",
	"pointer.parquet": "simulate --seed $seed -o $out --subjects $n --pointer",
	"mouse.parquet":   "simulate --seed $seed -o $out --subjects $n --pointer --sessions 1 --first-session 3",
	"entries.parquet": "simulate --seed $seed -o $out --subjects $n --entries 10",
	"repeats.parquet": "simulate --seed $seed -o $out --subjects $n --entries 50 --sessions 8",
	"touch.parquet":   "simulate --seed $seed -o $out --subjects 8 --touch --keystrokes $n",
	"many.csv":        "convert @many.parquet -o $out",
	"many.tsv":        "convert @many.parquet -o $out",
	"many.jsonl":      "convert @many.parquet -o $out",
	"account":         "enroll @one.csv --data $out",
	"store":           "enroll @many.parquet --data $out",
	"entered":         "enroll @entries.parquet --data $out",
	"backup":          "backup $out --data @store",
}

// A shell runs the program on inputs that it makes when they are first needed.
type shell struct {
	program meter.Program
	*fixture
}

func (s shell) command(headline bool, name, args string, input size) job {
	runs := map[int]int{}
	return job{headline, "`" + name + "`", input, func(n int) (meter.Usage, error) {
		scratch, err := os.MkdirTemp(string(s.program), "")
		if err != nil {
			return meter.Usage{}, err
		}
		runs[n]++
		u, err := s.run(name+" "+args, n, "$run", strconv.Itoa(runs[n]), "$new", filepath.Join(filepath.Base(scratch), "new"))
		return u, errors.Join(err, os.RemoveAll(scratch))
	}}
}

var inputName = regexp.MustCompile(`@\S+`)

func (s shell) run(line string, n int, variables ...string) (_ meter.Usage, err error) {
	line = inputName.ReplaceAllStringFunc(line, func(name string) string {
		file, making := s.input(name[1:], n)
		err = errors.Join(err, making)
		return file
	})
	if err != nil {
		return meter.Usage{}, err
	}
	variables = append(variables, "$n", strconv.Itoa(n), "$seed", fmt.Sprint(s.people.Seed))
	return s.program.Run(strings.Fields(strings.NewReplacer(variables...).Replace(line))...)
}

func (s shell) input(name string, n int) (file string, err error) {
	file = fmt.Sprint(n, "-", name)
	path := s.program.Path(file)
	if _, err := os.Stat(path); err == nil {
		return file, nil
	}
	switch name {
	case "labelled.csv":
		err = table.WriteFile(path, func(yield func(table.Sample) bool) {
			for subject := range n {
				if !yield(s.labelled(subject)) {
					return
				}
			}
		})
	case "site":
		return s.site(n).dir, s.site(n).open()
	case "paused.csv":
		err = table.WriteFile(path, func(yield func(table.Sample) bool) { yield(s.paused(n)) })
	default:
		_, err = s.run(recipes[name], n, "$out", file)
	}
	return file, err
}

// labelled puts typists in two groups that nothing tells apart, which grows the deepest trees.
func (s shell) labelled(subject int) table.Sample {
	return table.Sample{Subject: strconv.Itoa(subject), Labels: map[string]string{"group": strconv.Itoa(subject % 2)}, Timeline: s.people.Session(subject, 0, 620)}
}

// paused stops for a minute after every tenth keystroke.
func (s shell) paused(n int) table.Sample {
	typed := 0
	return table.Sample{Subject: "ann", Timeline: s.people.Session(0, 0, n).Map(func(k timeline.Keystroke) timeline.Keystroke {
		delay := float64(typed / 10 * 60_000)
		typed++
		return timeline.Keystroke{Press: k.Press + delay, Release: k.Release + delay}
	})}
}

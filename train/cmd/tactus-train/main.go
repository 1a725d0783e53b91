// Command tactus-train trains, fine-tunes and calibrates a Tactus model.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/gomlx/compute"
	cuda "github.com/gomlx/compute-cuda"
	"github.com/gomlx/compute/gobackend"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/train"
)

type command struct {
	Files  []string `arg:"" name:"file" help:"Tables of typing, with a subject column."`
	Output string   `short:"o" required:"" placeholder:"FILE" help:"The model file to write."`

	Architecture *string `enum:"standard,paper" xor:"start" placeholder:"NAME" help:"The nets to train: standard (the default), or paper for FPNET and TAUNET."`

	From  string  `xor:"start" placeholder:"NAME|FILE" help:"Fine-tune this model, such as \"default\", instead of starting from nothing."`
	Steps *int    `help:"Steps for each net (default: ${steps}, ${paperSteps} for paper, or ${tuningSteps} with --from). With 0, --from only recalibrates."`
	Rate  float64 `placeholder:"FACTOR" help:"Scale the learning rate (default: 1, or ${tuningRate} with --from)."`
	Pairs *int    `help:"Subjects in each step (default: ${pairs}, or ${paperPairs} for paper)."`
	Seed  uint64  `default:"1" help:"Seed of every random choice."`
	GPU   bool    `help:"Train on an NVIDIA GPU."`

	Benchmark bool `help:"Train on the recordings as they are, for the lowest error where each person has one device. Not for protecting accounts."`

	Checkpoints string        `placeholder:"DIR" help:"Where to save progress and resume from (default: the output's name with .checkpoints)."`
	Columns     table.Columns `placeholder:"SPEC" help:"Map the files' column names and units, as for tactus."`
	Terms       string        `placeholder:"TEXT" help:"Terms of use and data credits to record in the model."`
}

const (
	defaultSteps = 12000
	defaultPairs = 256
	paperSteps   = 3000
	paperPairs   = 128
	tuningSteps  = 300
	tuningRate   = 0.1
)

func (c *command) parser() *kong.Kong {
	return kong.Must(c,
		kong.Name("tactus-train"),
		kong.Description("Train a Tactus model and calibrate it on subjects held out of training. Run it again to resume."),
		kong.Vars{
			"steps": fmt.Sprint(defaultSteps), "pairs": fmt.Sprint(defaultPairs), "paperSteps": fmt.Sprint(paperSteps), "paperPairs": fmt.Sprint(paperPairs),
			"tuningSteps": fmt.Sprint(tuningSteps), "tuningRate": fmt.Sprint(tuningRate),
		},
		kong.Exit(func(code int) { os.Exit(2 * min(code, 1)) }))
}

func main() {
	var cmd command
	parser := cmd.parser()
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = cmd.run(ctx)
	stop()
	if errors.Is(err, context.Canceled) {
		err = errors.New("stopped; run the same command to go on from here")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tactus-train:", err)
		os.Exit(2)
	}
}

func (c *command) run(ctx context.Context) error {
	cfg, err := c.config()
	if err != nil {
		return err
	}
	var corpus train.Corpus
	for _, path := range c.Files {
		samples, report, err := table.ReadFile(path, table.Options{Columns: c.Columns})
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s: %s\n", path, report)
		corpus.Add(filepath.Base(path), samples)
	}

	cfg.Progress = newProgress(os.Stderr, cfg.Steps).step
	file, heldOut, err := train.Train(ctx, &corpus, cfg)
	if err != nil {
		return err
	}
	data, err := file.Encode()
	if err != nil {
		return err
	}
	if err := train.WriteFile(c.Output, data); err != nil {
		return err
	}
	fmt.Printf("wrote %s: trained on %d subjects, calibrated on %d others\n", c.Output, file.Provenance.TrainingSubjects, len(heldOut))
	if err := train.RemoveCheckpoints(cfg.Checkpoints); err != nil {
		return err
	}
	fmt.Println("These figures are on the calibration subjects. Confirm them on other people, with tactus eval --protocol verify.")
	if cfg.Base != nil {
		if err := printErrors(ctx, os.Stdout, "before", *cfg.Base, heldOut); err != nil {
			return err
		}
	}
	return printErrors(ctx, os.Stdout, "trained", file, heldOut)
}

func (c *command) config() (cfg train.Config, err error) {
	stem := strings.TrimSuffix(c.Output, filepath.Ext(c.Output))
	cfg = train.Config{
		Name: filepath.Base(stem), Terms: c.Terms, Architecture: model.Standard(),
		Steps: defaultSteps, Rate: 1, Pairs: defaultPairs, Seed: c.Seed, Benchmark: c.Benchmark, Checkpoints: stem + ".checkpoints",
	}
	// A forgotten name would otherwise overwrite the table that follows it.
	if filepath.Ext(c.Output) != ".safetensors" {
		return cfg, fmt.Errorf("--output: the model's name, %s, must end in .safetensors", c.Output)
	}
	// Better to learn of a wrong path now than after the last step.
	if _, err := os.Stat(filepath.Dir(c.Output)); err != nil {
		return cfg, fmt.Errorf("--output: %w", err)
	}
	if c.Architecture != nil && *c.Architecture == "paper" {
		cfg.Architecture, cfg.Steps = model.Paper(), paperSteps
	}
	if c.From != "" {
		base, err := model.ReadFile(c.From)
		if err != nil {
			return cfg, err
		}
		cfg.Base, cfg.Architecture, cfg.Steps, cfg.Rate = &base, base.Architecture, tuningSteps, tuningRate
	}
	if c.Pairs != nil {
		cfg.Pairs = *c.Pairs
	} else if cfg.Architecture.Events > 0 {
		cfg.Pairs = paperPairs
	}
	if c.Steps != nil {
		cfg.Steps = *c.Steps
	}
	if c.Rate != 0 {
		cfg.Rate = c.Rate
	}
	if c.Checkpoints != "" {
		cfg.Checkpoints = c.Checkpoints
	}
	cfg.Backend, err = c.backend()
	return cfg, err
}

func (c *command) backend() (compute.Backend, error) {
	if !c.GPU {
		return gobackend.New("")
	}
	// Full float32 lets the first step's gradients be checked against the CPU's.
	gpu, err := cuda.New("notf32")
	if err != nil {
		return nil, fmt.Errorf("--gpu needs an NVIDIA GPU with its driver and cuBLAS: %w", err)
	}
	return gpu, nil
}

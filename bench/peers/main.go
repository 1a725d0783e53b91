//go:build unix

// Command peers times Tactus beside the fastest other ways to do the same work,
// and prints a Markdown table. Run it from anywhere in the repository:
//
//	micromamba create -p DIR -c conda-forge python=3.12 numpy pytorch-cpu onnxruntime onnx faiss-cpu scikit-learn
//	go run ./bench/peers --python DIR/bin/python
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A bench holds the flags and the state of one run.
type bench struct {
	Table  string   `arg:"" optional:"" name:"file" type:"existingfile" help:"A table of typing; by default, simulated typists."`
	Python string   `default:"python3" placeholder:"PATH" help:"A Python that has NumPy, PyTorch, ONNX, ONNX Runtime, FAISS and scikit-learn."`
	Only   []string `enum:"${groups}" placeholder:"NAME" help:"Run only some of: ${groups}."`

	program meter.Program // whose directory holds the files that pass between the two sides
	notes   []string
}

var groups = []struct {
	name string
	run  func(*bench) error
}{
	{"embed", (*bench).embed},
	{"nets", (*bench).nets},
	{"paper", (*bench).paper},
	{"clock", (*bench).clock},
	{"search", (*bench).search},
	{"touch", (*bench).touch},
}

func main() {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	var b bench
	command := kong.Parse(&b, kong.Name("peers"), kong.Vars{"groups": strings.Join(names, ", ")},
		kong.Description("Time Tactus beside its peers, each on one core."))
	command.FatalIfErrorf(meter.WithProgram(b.run))
}

func (b *bench) run(program meter.Program) error {
	if err := os.CopyFS(string(program), scripts); err != nil {
		return err
	}
	if b.program = program; b.Table == "" {
		b.Table = program.Path("simulated.parquet")
		if _, err := program.Run("simulate", fmt.Sprint("--subjects=", mostSamples), "--keystrokes=700", "-o", b.Table); err != nil {
			return err
		}
	}

	fmt.Printf("Processor time on one core (%s), best of %d rounds\n\n%s\n", kernel.Level(), rounds, meter.Header)
	for _, g := range groups {
		if len(b.Only) > 0 && !slices.Contains(b.Only, g.name) {
			continue
		}
		if err := g.run(b); err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
	}
	fmt.Print("\n", strings.Join(b.notes, ""))
	return nil
}

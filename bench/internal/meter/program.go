package meter

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Program is the temporary directory that holds a build of tactus.
type Program string

// WithProgram compiles tactus for do, and then deletes its directory.
func WithProgram(do func(Program) error) (err error) {
	dir, err := os.MkdirTemp("", "tactus-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	build := exec.Command("go", "build", "-o", dir, "github.com/tactus-auth/tactus/cmd/tactus")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building tactus: %w\n%s", err, output)
	}
	return do(Program(dir))
}

// Beside returns another build, from its file, that is deleted along with p.
func (p Program) Beside(file string) (Program, error) {
	other := Program(p.Path("other"))
	file, err := filepath.Abs(file)
	return other, errors.Join(err, os.Mkdir(string(other), 0o700), os.Symlink(file, other.Path("tactus")))
}

// Path returns that of a file in the program's directory.
func (p Program) Path(name string) string { return filepath.Join(string(p), name) }

// Command has only the given TACTUS_ variables.
func (p Program) Command(variables []string, args ...string) *exec.Cmd {
	command := exec.Command(p.Path("tactus"), args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TACTUS_") })
	command.Env = slices.Concat(inherited, variables)
	return command
}

// Run runs a command and discards its results. A verdict of no match is not an error.
func Run(command *exec.Cmd) error {
	const exitNoMatch = 1
	var messages strings.Builder
	command.Stderr = &messages
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != exitNoMatch {
		return fmt.Errorf("%s: %w\n%s", command, err, &messages)
	}
	return nil
}

// LiveBytes collects the garbage, and returns what is left on the heap.
func LiveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

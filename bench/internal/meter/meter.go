//go:build unix

// Package meter measures the processor time and memory of the program and of
// functions, each on one core, and prints the table of docs/speed.md.
package meter

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Usage is what some work took.
type Usage struct{ Seconds, Bytes float64 }

// A Program is the directory that holds a build of tactus, and in which it runs.
type Program string

// Build compiles tactus into dir.
func Build(dir string) (Program, error) {
	build := exec.Command("go", "build", "-o", dir, "github.com/tactus-auth/tactus/cmd/tactus")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tactus: %w\n%s", err, output)
	}
	return Program(dir), nil
}

// Run discards what the program prints. The bytes are its peak of resident memory,
// which the system never reports as less than the caller's own.
func (p Program) Run(args ...string) (Usage, error) {
	const exitNoMatch = 1
	var messages bytes.Buffer
	command := exec.Command(filepath.Join(string(p), "tactus"), args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TACTUS_") })
	command.Env, command.Dir, command.Stderr = append(command.Env, "GOMAXPROCS=1"), string(p), &messages
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != exitNoMatch {
		return Usage{}, fmt.Errorf("tactus %s: %w\n%s", strings.Join(args, " "), err, &messages)
	}
	used := command.ProcessState.SysUsage().(*syscall.Rusage)
	u := Usage{seconds(used), float64(used.Maxrss)}
	if runtime.GOOS != "darwin" {
		u.Bytes *= 1024
	}
	return u, nil
}

// Each returns the mean of work on each of n items. The bytes are all that it allocated.
func Each(n int, work func(i int)) Usage {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
	before := soFar()
	for i := range n {
		work(i)
	}
	after := soFar()
	return Usage{(after.Seconds - before.Seconds) / float64(n), (after.Bytes - before.Bytes) / float64(n)}
}

func soFar() Usage {
	var (
		memory runtime.MemStats
		used   syscall.Rusage
	)
	runtime.ReadMemStats(&memory)
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // fails only on wrong arguments
	return Usage{seconds(&used), float64(memory.TotalAlloc)}
}

func seconds(used *syscall.Rusage) float64 { return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9 }

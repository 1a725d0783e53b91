//go:build unix

// Package meter measures the processor time and memory of the program and of
// functions, each on one core, and prints the table of docs/speed.md.
package meter

import (
	"runtime"
	"syscall"
)

// Usage is what some work took.
type Usage struct{ Seconds, Bytes float64 }

// Run is RunWith on one core.
func (p Program) Run(args ...string) (Usage, error) {
	return p.RunWith([]string{"GOMAXPROCS=1"}, args...)
}

// RunWith runs the program in its directory. The bytes are its peak of resident memory,
// which the system never reports as less than the caller's own.
func (p Program) RunWith(variables []string, args ...string) (Usage, error) {
	command := p.Command(variables, args...)
	command.Dir = string(p)
	if err := Run(command); err != nil {
		return Usage{}, err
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

// Package parallel spreads bulk work over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls f with each of 0 to n-1, in no particular order, and waits.
func For(n int, f func(i int)) { Workers(n, func() func(int) { return f }) }

// Workers is For with a function of its own for each core, so that each can
// keep state. It calls newWorker for one core at a time.
func Workers(n int, newWorker func() func(i int)) {
	var next atomic.Int64
	work := func(f func(int)) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			f(i)
		}
	}
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		f := newWorker()
		wg.Go(func() { work(f) })
	}
	work(newWorker())
	wg.Wait()
}

// Map returns f of each item, in the order of the items.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	For(len(items), func(i int) { results[i] = f(items[i]) })
	return results
}

// TryMap is Map for a function that can fail. It returns the earliest item's error.
func TryMap[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(items)), make([]error, len(items))
	For(len(items), func(i int) { results[i], errs[i] = f(items[i]) })
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

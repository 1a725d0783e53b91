// Package fuzztest holds what the fuzz targets share.
package fuzztest

import (
	"runtime/metrics"
	"testing"
)

// An Allowance is the memory that handling an input may allocate, garbage
// included: a fixed number of bytes, and more for each byte of the input.
type Allowance struct{ Fixed, PerByte uint64 }

// Run calls handle, and fails t if it allocates more than an input of the given
// size is allowed. It counts the whole process, so nothing may run in parallel.
func (a Allowance) Run(t testing.TB, size int, handle func()) {
	t.Helper()
	before := allocated()
	handle()
	if used, allowed := allocated()-before, a.Fixed+a.PerByte*uint64(size); used > allowed {
		t.Fatalf("an input of %d bytes allocated %d, and is allowed %d", size, used, allowed)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

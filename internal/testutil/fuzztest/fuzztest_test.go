package fuzztest

import "testing"

type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Fatalf(string, ...any) { r.failed = true }

func TestAllowanceGrowsWithTheInput(t *testing.T) {
	for size, want := range map[int]bool{0: true, 1 << 20: true, 8 << 20: false} {
		r := &recorder{TB: t}
		var kept []byte
		Allowance{Fixed: 1 << 20, PerByte: 2}.Run(r, size, func() { kept = make([]byte, 8<<20) })
		if r.failed != want {
			t.Errorf("%d bytes for an input of %d: failed is %v", len(kept), size, r.failed)
		}
	}
}

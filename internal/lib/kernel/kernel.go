// Package kernel holds the vector arithmetic behind the nets and the search.
//
// Every kernel has a plain Go version, which serves on all machines and under
// the purego build tag, and AVX2, AVX-512 and NEON versions that are chosen at
// run time. Only constructors allocate, and all but the methods that change a
// Bank are safe for concurrent use. A slice that is too short causes a panic.
package kernel

//go:generate go run -C asm . -pkg kernel -out ../kernel_amd64.s -stubs ../kernel_amd64.go
//go:generate go run -C asm ./neon -out ../kernel_arm64.s -stubs ../kernel_arm64.go

import "sync"

// An instructionSet includes the sets that come before it. Each architecture's
// dispatch file lists its own, and calls their kernels directly, not through a
// table of functions, so that the callers' slices do not escape to the heap.
type instructionSet int

const plainGo instructionSet = 0

// A layout is how an instruction set wants its tables.
type layout struct {
	name                          string
	lanes, widePanel, pooledPanel int

	// shortPanel is how many columns of a wide int8 panel can be computed without the rest.
	shortPanel int
}

var plainLayout = layout{name: "go", lanes: 1, widePanel: narrowPanel, pooledPanel: narrowPanel}

// level decides both the kernels that run and the layout of their tables.
var level = detect()

// Level names the instruction set in use: "avx512" or "avx2" on amd64, "sdot"
// or "neon" on arm64, or else "go".
func Level() string { return layouts[level].name }

// lanes is the number of float32 values in a vector register.
func lanes() int { return layouts[level].lanes }

// inVectors returns how many of n values go to a kernel on whole vectors, such
// as dotVector. Plain Go does the rest.
func inVectors(n int) int {
	if level == plainGo {
		return 0
	}
	return n & -lanes()
}

// scratch is working memory for one call. Its contents start out arbitrary.
type scratch struct {
	floats []float32
	codes  []byte
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func borrow(floats, codes int) *scratch {
	s := scratchPool.Get().(*scratch)
	if len(s.floats) < floats {
		s.floats = make([]float32, roundUp(floats, 1024))
	}
	if len(s.codes) < codes {
		s.codes = make([]byte, roundUp(codes, 1024))
	}
	return s
}

func (s *scratch) release() { scratchPool.Put(s) }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// need guards the assembly, which checks no bounds.
func need(x []float32, rows, stride, width int) {
	if rows > 0 && (stride < 0 || len(x) < (rows-1)*stride+width) {
		panic("kernel: slice too short")
	}
}

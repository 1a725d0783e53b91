// Command asm generates the amd64 assembly of package kernel. The plain Go version
// of each kernel, in that package, says what it computes.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	for _, g := range []*generator{
		{suffix: "AVX2", lanes: 8, registers: 16, spec: reg.S256},
		{suffix: "AVX512", lanes: 16, registers: 32, spec: reg.S512},
	} {
		g.products()
		g.quantize()
		g.peak()
		g.widen()
		g.rescale()
		g.halves()
		g.asinh()
		g.cells()
		g.dot()
		g.mulAdd()
		g.firstAbove()
		g.butterflies()
	}
	Generate()
}

// A generator writes the kernels for one vector width.
type generator struct {
	suffix           string
	lanes, registers int
	spec             reg.Spec
	used, labels     int // in the current function
}

func (g *generator) avx512() bool { return g.lanes == 16 }

// size is the number of bytes in a vector.
func (g *generator) size() int { return 4 * g.lanes }

// function wraps body in a function's entry and exit.
func (g *generator) function(name, signature string, body func()) {
	TEXT(name+g.suffix, NOSPLIT, signature)
	Pragma("noescape")
	g.used, g.labels = 0, 0
	body()
	VZEROUPPER()
	RET()
}

// vector hands out registers by hand, since avo would also give AVX2 code the
// sixteen that only AVX-512 has.
func (g *generator) vector() reg.VecPhysical {
	if g.used == g.registers {
		panic("out of vector registers")
	}
	g.used++
	return reg.Vector.Lookup(reg.Index(g.used-1), g.spec).(reg.VecPhysical)
}

func (g *generator) vectors(n int) []reg.VecPhysical {
	v := make([]reg.VecPhysical, n)
	for i := range v {
		v[i] = g.vector()
	}
	return v
}

// bits returns a vector with the given bits in every lane.
func (g *generator) bits(bits uint32) reg.VecPhysical {
	v, word := g.vector(), GP32()
	MOVL(U32(bits), word)
	VMOVD(word, reg.X15) // AVX2 can broadcast only from a vector register
	VPBROADCASTD(reg.X15, v)
	return v
}

func (g *generator) constant(x float32) reg.VecPhysical { return g.bits(math.Float32bits(x)) }

// broadcast returns a vector with a float32 parameter in every lane.
func (g *generator) broadcast(name string) reg.VecPhysical {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := g.vector()
	VBROADCASTSS(parameter.Addr, v)
	return v
}

func (g *generator) label(name string) string {
	g.labels++
	return fmt.Sprint(name, g.labels)
}

// while repeats body for as long as a is at least b.
func (g *generator) while(a, b Op, body func()) {
	loop, done := g.label("loop"), g.label("done")
	CMPQ(a, b)
	JLT(LabelRef(done))
	Label(loop)
	body()
	CMPQ(a, b)
	JGE(LabelRef(loop))
	Label(done)
}

// each advances i by step for as long as a whole step remains before n.
func (g *generator) each(i, n reg.Register, step int, body func()) {
	last := GP64()
	LEAQ(Mem{Base: n, Disp: -step}, last)
	g.while(last, i, func() {
		body()
		ADDQ(U32(step), i)
	})
}

// branch runs one body or the other, depending on whether x is zero.
func (g *generator) branch(x reg.Register, zero, otherwise func()) {
	other, done := g.label("otherwise"), g.label("done")
	TESTQ(x, x)
	JNZ(LabelRef(other))
	zero()
	JMP(LabelRef(done))
	Label(other)
	otherwise()
	Label(done)
}

// reduce folds the lanes of v into its first.
func (g *generator) reduce(fold func(...Op), v, spare reg.VecPhysical) {
	if g.avx512() {
		VEXTRACTF64X4(U8(1), v, spare.AsY())
		fold(spare.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), spare.AsX())
	fold(spare.AsX(), v.AsX(), v.AsX())
	for _, swap := range []U8{0b01001110, 0b10110001} {
		VPSHUFD(swap, v.AsX(), spare.AsX())
		fold(spare.AsX(), v.AsX(), v.AsX())
	}
}

func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func zeroed() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func copied(from reg.Register) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}

// at addresses element i of a float32 slice.
func at(slice, i reg.Register) Mem { return Mem{Base: slice, Index: i, Scale: 4} }

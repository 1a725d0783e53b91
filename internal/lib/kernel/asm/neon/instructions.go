package main

import (
	"fmt"
	"slices"
	"strings"
)

// Instructions have the names and the operand order of Arm's manual: the
// destination comes first. All but sdot are in ARMv8.0.
var (
	add   = native("VADD", "S4")
	addp  = native("VADDP", "H8")
	and   = native("VAND", "B16")
	bit   = native("VBIT", "B16")
	fmla  = native("VFMLA", "S4")
	fmls  = native("VFMLS", "S4")
	mov   = native("VMOV", "B16")
	sub   = native("VSUB", "S4")
	uzp1B = native("VUZP1", "B16")
	uzp1H = native("VUZP1", "H8")

	fabs   = encoded(0x4ea0f800, "fabs v%d.4s, v%d.4s")
	fadd   = encoded(0x4e20d400, "fadd v%d.4s, v%d.4s, v%d.4s")
	faddp  = encoded(0x6e20d400, "faddp v%d.4s, v%d.4s, v%d.4s")
	fcmgt  = encoded(0x6ea0e400, "fcmgt v%d.4s, v%d.4s, v%d.4s")
	fcvtl  = encoded(0x0e217800, "fcvtl v%d.4s, v%d.4h")
	fcvtns = encoded(0x4e21a800, "fcvtns v%d.4s, v%d.4s")
	fdiv   = encoded(0x6e20fc00, "fdiv v%d.4s, v%d.4s, v%d.4s")
	fmax   = encoded(0x4e20f400, "fmax v%d.4s, v%d.4s, v%d.4s")
	fmin   = encoded(0x4ea0f400, "fmin v%d.4s, v%d.4s, v%d.4s")
	fmul   = encoded(0x6e20dc00, "fmul v%d.4s, v%d.4s, v%d.4s")
	fsqrt  = encoded(0x6ea1f800, "fsqrt v%d.4s, v%d.4s")
	fsub   = encoded(0x4ea0d400, "fsub v%d.4s, v%d.4s, v%d.4s")
	sadalp = encoded(0x4e606800, "sadalp v%d.4s, v%d.8h")
	scvtf  = encoded(0x4e21d800, "scvtf v%d.4s, v%d.4s")
	smax   = encoded(0x4ea06400, "smax v%d.4s, v%d.4s, v%d.4s")
	smaxv  = encoded(0x4eb0a800, "smaxv s%d, v%d.4s")
	smull  = encoded(0x0e20c000, "smull v%d.8h, v%d.8b, v%d.8b")
	smull2 = encoded(0x4e20c000, "smull2 v%d.8h, v%d.16b, v%d.16b")

	fmlaLane = byLane(0x4f801000, "fmla v%d.4s, v%d.4s, v%d.s")
	sdotLane = byLane(0x4f80e000, "sdot v%d.4s, v%d.16b, v%d.4b")
)

type instruction func(operands ...vector)

// native makes an instruction that Go's assembler knows.
func native(mnemonic, arrangement string) instruction {
	return func(operands ...vector) {
		var names []string
		for _, v := range slices.Backward(operands) {
			names = append(names, fmt.Sprintf("V%d.%s", v, arrangement))
		}
		emit("%s %s", mnemonic, strings.Join(names, ", "))
	}
}

// encoded makes an instruction that it lacks, given the word in which all
// registers are zero. The comment is what objdump prints for the word.
func encoded(opcode uint32, syntax string) instruction {
	return func(operands ...vector) {
		word, numbers := opcode, make([]any, len(operands))
		for i, v := range operands {
			word |= uint32(v) << [...]int{0, 5, 16}[i]
			numbers[i] = v
		}
		emit("WORD $%#08x // %s", word, fmt.Sprintf(syntax, numbers...))
	}
}

// byLane is encoded for an instruction whose last operand is one lane of a vector.
func byLane(opcode uint32, syntax string) (forLane [lanes]instruction) {
	for lane := range uint32(lanes) {
		forLane[lane] = encoded(opcode|lane&1<<21|lane>>1<<11, fmt.Sprintf("%s[%d]", syntax, lane))
	}
	return forLane
}

func zero(v vector) { emit("VMOVI $0, V%d.B16", v) }

// dup fills dst with one lane of src.
func dup(dst, src vector, lane int) { emit("VDUP V%d.S[%d], V%d.S4", src, lane, dst) }

// load and store move adjacent vectors. loadNext and storeNext also advance the
// address past them.
func load(from register, v ...vector)     { transfer(loads, false, from, v) }
func loadNext(from register, v ...vector) { transfer(loads, true, from, v) }
func store(to register, v ...vector)      { transfer(stores, false, to, v) }
func storeNext(to register, v ...vector)  { transfer(stores, true, to, v) }

// The formats for one vector and for two take a suffix, an address and the vectors.
var (
	loads  = [...]string{1: "FMOVQ%s %s, F%d", 2: "FLDPQ%s %s, (F%d, F%d)"}
	stores = [...]string{1: "FMOVQ%s F%[3]d, %[2]s", 2: "FSTPQ%s (F%[3]d, F%[4]d), %[2]s"}
)

// transfer starts with the last pair, so that only the first need advance.
func transfer(formats [3]string, advance bool, at register, vectors []vector) {
	for i, pair := range slices.Backward(slices.Collect(slices.Chunk(vectors, 2))) {
		suffix, offset := "", 2*i*size
		if advance && i == 0 {
			suffix, offset = ".P", len(vectors)*size
		}
		operands := []any{suffix, fmt.Sprintf("%d(%v)", offset, at)}
		for _, v := range pair {
			operands = append(operands, v)
		}
		emit(formats[len(pair)], operands...)
	}
}

// fold combines vectors into the first.
func fold(combine instruction, vectors []vector) {
	for _, v := range vectors[1:] {
		combine(vectors[0], vectors[0], v)
	}
}

// polynomial evaluates coefficients, the highest first, at z into a new vector.
func polynomial(z vector, coefficients []vector) vector {
	y, spare := coefficients[0], newVectors(2)
	for i, term := range coefficients[1:] {
		next := spare[i%2]
		mov(next, term)
		fmla(next, y, z)
		y = next
	}
	return y
}

//go:build wasip1

// Command wasm exports one [mobile.Guard] to src/keyboard/wasm.ts. It is built
// as a WASI reactor: calls pass plain numbers, and nothing runs between them.
// Text and bytes cross in one buffer.
package main

import (
	"slices"
	"unsafe"

	"github.com/tactus-auth/tactus/mobile"
)

var (
	guard  *mobile.Guard
	buffer []byte
	names  []string // of keys

	verdicts = []string{mobile.Insufficient, mobile.Learning, mobile.Match, mobile.Uncertain, mobile.Mismatch}
)

func main() {}

// resize sets the buffer's length, keeping what it holds, and returns its address.
//
//go:wasmexport resize
func resize(length int32) *byte {
	buffer = slices.Grow(buffer[:0], int(length))[:length]
	return unsafe.SliceData(buffer)
}

// reply fills the buffer and returns its length.
func reply[T string | []byte](answer T) int32 {
	buffer = append(buffer[:0], answer...)
	return int32(len(buffer))
}

// open must come first. The buffer holds a saved guard and then a population,
// of which either may be empty. It replies with the error, if any.
//
//go:wasmexport open
func open(savedLength int32) int32 {
	var err error
	if guard, err = mobile.OpenGuard(buffer[:savedLength], buffer[savedLength:]); err != nil {
		return reply(err.Error())
	}
	return 0
}

//go:wasmexport save
func save() int32 {
	saved, err := guard.Save()
	if err != nil {
		panic(err) // The page sees an exception.
	}
	return reply(saved)
}

// name returns a number for the key's name in the buffer.
//
//go:wasmexport name
func name() int32 {
	names = append(names, string(buffer))
	return int32(len(names) - 1)
}

//go:wasmexport down
func down(finger int32, time, x, y, pressure, size float64, name int32, left, top, width, height float64, secret bool) {
	guard.SetSecret(secret)
	guard.Down(int(finger), time, x, y, pressure, size, mobile.NewKey(names[name], left, top, width, height))
}

//go:wasmexport move
func move(finger int32, time, x, y, pressure, size float64) {
	guard.Move(int(finger), time, x, y, pressure, size)
}

//go:wasmexport up
func up(finger int32, time, x, y, pressure, size float64) int32 {
	return int32(slices.Index(verdicts, guard.Up(int(finger), time, x, y, pressure, size)))
}

//go:wasmexport cancel
func cancel(finger int32) { guard.Cancel(int(finger)) }

//go:wasmexport score
func score() float64 { return guard.Score() }

//go:wasmexport learnt
func learnt() int32 { return int32(guard.Learnt()) }

//go:wasmexport flagged
func flagged() bool { return guard.Flagged() }

//go:wasmexport vouch
func vouch() { guard.Vouch() }

//go:wasmexport confirm
func confirm() { guard.Confirm() }

//go:wasmexport reset
func reset() { guard.Reset() }

// Package index finds the accounts whose unit vectors lie nearest to a query.
//
// A search scans every vector at eight bits, and then ranks a shortlist at
// sixteen. The shortlist allows for the worst that rounding can do to the best
// vector, so the first hit is missed only among scores within about 1e-5.
package index

import (
	"fmt"
	"math"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// lengthTolerance is how far from one the length of a stored vector may be.
const lengthTolerance = 0.01

// An Index holds vectors in memory, at two bytes a value. It is safe for
// concurrent use.
type Index struct {
	dim int

	mu    sync.RWMutex
	banks []*kernel.Bank
	slots map[string][]int32 // where each key's vectors are, counted across banks
	keys  []string           // the owner of each slot
	free  []int32            // slots to use again
	loss  float32            // the furthest that rounding has moved any vector
}

// New returns an empty index for vectors of dim values.
func New(dim int) *Index {
	return &Index{dim: dim, slots: map[string][]int32{}}
}

// Len returns the number of keys.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.slots)
}

// Set replaces the vectors of key; with none, it deletes the key. If any is not
// a unit vector of the index's dimension, nothing changes.
func (x *Index) Set(key string, vectors ...[]float32) error {
	for _, v := range vectors {
		if len(v) != x.dim {
			return fmt.Errorf("vector has %d values, but the index takes %d", len(v), x.dim)
		}
		if n := float64(length(v)); math.IsNaN(n) || math.Abs(n-1) > lengthTolerance {
			return fmt.Errorf("vector has length %.3g, but the index takes unit vectors", n)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(key)
	for _, v := range vectors {
		slot := x.claim()
		bank, within := x.locate(slot)
		x.loss = max(x.loss, bank.Set(within, v))
		x.keys[slot] = key
		x.slots[key] = append(x.slots[key], slot)
	}
	return nil
}

// Delete removes key, if present, and overwrites its vectors with zeros.
func (x *Index) Delete(key string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(key)
}

func (x *Index) remove(key string) {
	for _, slot := range x.slots[key] {
		bank, within := x.locate(slot)
		bank.Clear(within)
		x.keys[slot] = ""
		x.free = append(x.free, slot)
	}
	delete(x.slots, key)
}

// claim returns an empty slot. Growing adds a bank and never copies vectors, so it
// needs no spare memory and leaves no copy for Delete to miss.
func (x *Index) claim() int32 {
	if last := len(x.free) - 1; last >= 0 {
		slot := x.free[last]
		x.free = x.free[:last]
		return slot
	}
	if len(x.keys)%kernel.BankSize == 0 {
		x.banks = append(x.banks, kernel.NewBank(x.dim))
	}
	x.keys = append(x.keys, "")
	return int32(len(x.keys) - 1)
}

func (x *Index) locate(slot int32) (bank *kernel.Bank, within int) {
	return x.banks[slot/kernel.BankSize], int(slot % kernel.BankSize)
}

func length(v []float32) float32 { return float32(math.Sqrt(float64(kernel.Dot(v, v)))) }

// Package index finds the accounts whose unit vectors lie nearest to a query.
//
// A search scans every vector with the query rounded to seven bits, and then ranks a
// shortlist with the query as it is. The shortlist allows for the worst that rounding
// can do to the best vector's score, so the first hit is exact.
package index

import (
	"fmt"
	"iter"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// An Index holds vectors in memory, each as its [kernel.Direction]. It is safe for
// concurrent use.
type Index struct {
	dim int

	// Slots are counted across the banks. Each ID's are a linked list, which
	// leaves the garbage collector nothing to follow.
	mu    sync.RWMutex
	banks []*kernel.Bank
	first map[int64]int32
	next  []int32  // of each slot, or none
	keys  []string // of each slot's owner
	free  []int32  // slots to use again
}

const none = -1

// New returns an empty index for vectors of dim values.
func New(dim int) *Index { return &Index{dim: dim, first: map[int64]int32{}} }

// Len returns the number of IDs.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.first)
}

// Set replaces the vectors under an ID, whose hits will have key. With none, it deletes the ID.
// The old ones are overwritten with zeros. If any is not of the index's dimension, nothing changes.
func (x *Index) Set(id int64, key string, directions ...[]byte) error {
	for _, d := range directions {
		if len(d) != x.dim {
			return fmt.Errorf("vector has %d values, but the index takes %d", len(d), x.dim)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for slot := range x.slots(id) {
		bank, within := x.locate(slot)
		bank.Clear(within)
		x.keys[slot], x.free = "", append(x.free, slot)
	}
	first := int32(none)
	for _, d := range directions {
		slot := x.claim()
		bank, within := x.locate(slot)
		bank.Set(within, d)
		x.keys[slot], x.next[slot], first = key, first, slot
	}
	if x.first[id] = first; first == none {
		delete(x.first, id)
	}
	return nil
}

func (x *Index) slots(id int64) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for slot, more := x.first[id]; more && yield(slot); more = slot != none {
			slot = x.next[slot]
		}
	}
}

// claim returns an empty slot. Growing adds a bank and never copies vectors, so it
// needs no spare memory and leaves no copy for Set to miss.
func (x *Index) claim() int32 {
	if last := len(x.free) - 1; last >= 0 {
		slot := x.free[last]
		x.free = x.free[:last]
		return slot
	}
	if len(x.keys)%kernel.BankSize == 0 {
		x.banks = append(x.banks, kernel.NewBank(x.dim))
	}
	x.keys, x.next = append(x.keys, ""), append(x.next, none)
	return int32(len(x.keys) - 1)
}

func (x *Index) locate(slot int32) (bank *kernel.Bank, within int) {
	return x.banks[slot/kernel.BankSize], int(slot % kernel.BankSize)
}

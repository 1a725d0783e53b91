package server

import (
	"container/list"
	"sync"
)

// A budget bounds a resource, such as memory, that clients hold while the service
// waits for them. When it is exceeded, the oldest lease is evicted. Refusing new
// clients instead would let a few slow ones keep all others out.
type budget struct {
	size int64

	mu     sync.Mutex
	used   int64
	leases list.List // of *lease, oldest first
}

// A lease is one client's share of a budget.
type lease struct {
	budget  *budget
	evict   func() // runs under the budget's lock, so never after release has returned
	cost    int64
	element *list.Element // nil once it has been released or evicted
}

func (b *budget) acquire(cost int64, evict func()) *lease {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := &lease{budget: b, evict: evict}
	l.element = b.leases.PushBack(l)
	l.charge(cost)
	return l
}

// resize changes what the lease costs.
func (l *lease) resize(cost int64) {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	if l.element != nil {
		l.charge(cost)
	}
}

// renew resizes the lease and makes it the newest, for a client that has made progress.
func (l *lease) renew(cost int64) {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	if l.element != nil {
		l.budget.leases.MoveToBack(l.element)
		l.charge(cost)
	}
}

// release gives up the lease, and reports whether it was still held.
func (l *lease) release() bool {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	held := l.element != nil
	if held {
		l.remove()
	}
	return held
}

func (l *lease) charge(cost int64) {
	b := l.budget
	b.used, l.cost = b.used+cost-l.cost, cost
	for b.used > b.size {
		oldest := b.leases.Front().Value.(*lease)
		oldest.remove()
		oldest.evict()
	}
}

func (l *lease) remove() {
	l.budget.leases.Remove(l.element)
	l.budget.used, l.element = l.budget.used-l.cost, nil
}

package server

import (
	"container/list"
	"sync"
)

// A room bounds what clients can make the service hold while it waits for them.
// When it is full, whoever has been there longest is put out. Turning newcomers
// away instead would let a few slow clients keep all others out.
type room struct {
	size int64

	mu    sync.Mutex
	used  int64
	seats list.List // of *seat, longest there first
}

// A seat is one client's share of a room.
type seat struct {
	room    *room
	evict   func() // runs under the room's lock, so never after leave has returned
	cost    int64
	element *list.Element // nil once it has left or been put out
}

func (r *room) enter(cost int64, evict func()) *seat {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &seat{room: r, evict: evict}
	s.element = r.seats.PushBack(s)
	s.charge(cost)
	return s
}

// resize changes what the seat costs.
func (s *seat) resize(cost int64) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if s.element != nil {
		s.charge(cost)
	}
}

// renew is resize for a client that has made progress, and so counts as the latest to come.
func (s *seat) renew(cost int64) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if s.element != nil {
		s.room.seats.MoveToBack(s.element)
		s.charge(cost)
	}
}

// leave gives up the seat, and reports whether it was still held.
func (s *seat) leave() bool {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	held := s.element != nil
	if held {
		s.vacate()
	}
	return held
}

func (s *seat) charge(cost int64) {
	r := s.room
	r.used, s.cost = r.used+cost-s.cost, cost
	for r.used > r.size {
		oldest := r.seats.Front().Value.(*seat)
		oldest.vacate()
		oldest.evict()
	}
}

func (s *seat) vacate() {
	s.room.seats.Remove(s.element)
	s.room.used, s.element = s.room.used-s.cost, nil
}

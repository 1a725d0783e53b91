package touch

import "math"

const (
	// A press is final when this many have followed it: enough to type on for
	// two keys, erase three and type the right one.
	correctionDepth = 6
	// A press can have been meant for a key whose centre is this many keys away.
	reach = 1.1
)

// corrections holds presses back until it is clear which key each was meant for.
type corrections struct {
	queue         [32]typed
	start, length int
	final         int // how many, from the start, can no longer change
}

type typed struct {
	Press
	key   Key
	state uint8
}

const (
	inText   = iota
	erased   // and not yet typed again
	replaced // or a backspace itself
)

func (c *corrections) at(i int) *typed { return &c.queue[(c.start+i)%len(c.queue)] }

func (c *corrections) add(p Press, key Key) {
	next := typed{Press: p, key: key}
	if key.Name == Backspace {
		next.state = replaced
		c.erase()
	} else {
		c.retype(key)
	}
	if c.length == len(c.queue) {
		c.Settled() // The queue is full, so drop the oldest.
	}
	*c.at(c.length) = next
	c.length++
	c.final = max(c.final, c.length-correctionDepth)
}

func (c *corrections) erase() {
	for i := c.length - 1; i >= c.final; i-- {
		if t := c.at(i); t.state == inText {
			t.state = erased
			return
		}
	}
}

// retype credits the earliest erased press to key, if it was a near miss of it.
func (c *corrections) retype(key Key) {
	for i := c.final; i < c.length; i++ {
		t := c.at(i)
		if t.state != erased {
			continue
		}
		t.state = replaced
		x, y := key.offset(t.key.X+t.X*t.key.Width, t.key.Y+t.Y*t.key.Height)
		// Another name in the same place is another layer of the keyboard, not a miss.
		if elsewhere := key.X != t.key.X || key.Y != t.key.Y; elsewhere && math.Abs(x) < reach && math.Abs(y) < reach {
			t.Key, t.Struck, t.X, t.Y = key.Name, t.Key, x, y
			t.DriftX, t.DriftY = t.DriftX*t.key.Width/key.Width, t.DriftY*t.key.Height/key.Height
		}
		return
	}
}

func (c *corrections) finalizeAll() { c.final = c.length }

// Settled removes and returns the oldest press that can no longer be corrected,
// or false if there is none. A near miss that was erased and typed again has the
// intended key, and its offset from that key. Only the latest 32 presses wait.
func (c *corrections) Settled() (Press, bool) {
	if c.final == 0 {
		return Press{}, false
	}
	p := c.at(0).Press
	*c.at(0) = typed{}
	c.start, c.length, c.final = (c.start+1)%len(c.queue), c.length-1, c.final-1
	return p, true
}

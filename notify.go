package tactus

import (
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/session"
)

// report saves a session that was used, and queues a message if its verdict has changed.
func (c *change) report(s *liveSession) {
	s.Used = session.At(c.now)
	c.save(s)
	state := c.state(s, 0)
	if c.engine.policy.Notify && state.Verdict != s.Reported {
		message, err := admin.NewMessage(c.newID(), c.now, string(s.Reported), state)
		c.fail(err)
		c.edit.Put = append(c.edit.Put, message)
	}
	s.Reported = state.Verdict
}

package session

import (
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// These functions write and read the exported fields of a session. Any change to them
// needs a new format.

func (s *Session) code(c *varint.Coder) {
	varint.Text(c, &s.ID, &s.Notes.Tried)
	varint.Text(c, &s.TokenHash)
	varint.Text(c, &s.Forced, &s.Reported)
	c.Times(time.UnixMilli(0), &s.Started)
	c.Times(s.Started, &s.Used, &s.MatchNoted, &s.Notes.Alarmed)
	c.Flags(&s.Claimed, &s.Rejected, &s.Challenged)
	varint.Integers(c, &s.Intake.Streams, &s.Archived, &s.SinceArchived)
	varint.Integers(c, &s.Intake.Busy)
	varint.Integers(c, &s.Notes.Marks)
	history.CodeSpans(c, &s.Notes.Learnt)
	varint.Pointers(c, &s.Visitors, func(v *Visitor) { v.code(c, s.Started) })
	varint.List(c, &s.Proofs, func(p *proof) {
		varint.Text(c, &p.Hash)
		varint.Integers(c, &p.Visitor)
		c.Times(s.Started, &p.Time)
	})
}

func (v *Visitor) code(c *varint.Coder, started time.Time) {
	varint.Integers(c, &v.Number)
	c.Array(v.Browser[:])
	varint.Text(c, &v.Trust.State)
	codeReasons(c, &v.Trust.Flags)
	c.Times(started, &v.Trust.Vouched, &v.Trust.Matched, &v.Confirmed)
	c.Floats(&v.Sequence.Credit)
	c.Flags(&v.Sequence.Weak, &v.Sequence.OnNewDevice, &v.Learning.Recognised, &v.Learning.SelfEnrolled, &v.Learning.Pending, &v.Judged, &v.Superseded)
	history.CodeResult(c, &v.Latest, varint.Text, (*varint.Coder).Floats)
	varint.List(c, &v.Peaks, func(p *peak) { varint.Integers(c, &p[0], &p[1]) })
	varint.Pointers(c, &v.Tracks, func(t *track) { t.code(c, started) })
}

func (t *track) code(c *varint.Coder, started time.Time) {
	varint.Text(c, &t.Name)
	varint.Integers(c, &t.Count, &t.Skipped, &t.Start, &t.Accepted, &t.Provisional, &t.Proven, &t.Coarsest)
	varint.Integers(c, &t.Stream)
	varint.Integers(c, &t.Seq)
	c.Times(started, &t.Arrived)
	c.Floats(&t.TimerStep)
	varint.List(c, &t.Marks, func(m *mark) { varint.Integers(c, &m[0], &m[1]) })
	for _, w := range []*decide.Weight{&t.Short, &t.Long} {
		varint.Text(c, &w.Channel)
		varint.Text(c, &w.Abstained)
		varint.Integers(c, &w.Count)
		c.Floats(&w.NewDevice, &w.Insider, &w.Outsider)
		c.Flags(&w.ShowsDevice, &w.TooShort, &w.Thin)
		codeReasons(c, &w.Notes)
	}
}

func codeReasons(c *varint.Coder, reasons *[]decide.Reason) {
	varint.List(c, reasons, func(r *decide.Reason) { varint.Text(c, r) })
}

package session

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// A stored session is this byte; then its fields, its tracks' recent input and its
// replay sketches, each after its length; and then the entries not yet in its log.
const format = 2

var errDamaged = errors.New("the stored session is damaged")

// Encode returns the session's stored form. If it also returns a log, that must be
// stored along with it, in the place of the last.
func (s *Session) Encode() (state, log []byte, err error) {
	l := &s.log
	if l.due() {
		log = appendEntries(nil, l.receipts, l.packed)
		l.markStored()
	}
	b := buffers.Get().(*[]byte)
	defer buffers.Put(b)
	*b = varint.AppendPart(append((*b)[:0], format), func(b []byte) []byte {
		c := varint.Coder{Out: b, Words: history.Words}
		s.code(&c)
		return c.Out
	})
	*b = varint.AppendPart(*b, func(b []byte) []byte {
		for _, t := range s.tracks() {
			b = varint.AppendPart(b, func(b []byte) []byte {
				b, inputErr := t.recent.AppendBinary(b)
				err = errors.Join(err, inputErr)
				return b
			})
		}
		return b
	})
	*b = appendEntries(varint.AppendPart(*b, s.Seen.Append), l.receipts[l.storedReceipts:], l.packed[len(l.packed)-l.unstored:])
	return bytes.Clone(*b), log, err
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Decode reads a stored session and its log, if it has one. Without the log the
// session is fit only to be looked at, and lacks its older history.
func Decode(channels evidence.Channels, state, log []byte) (_ *Session, err error) {
	if len(state) == 0 || state[0] > format {
		return nil, errors.New("the session was stored by a later version of Tactus")
	}
	s, in := &Session{}, varint.Reader{Rest: state[1:]}
	fields, inputs, seen := in.Bytes(), in.Bytes(), in.Bytes()
	if log != nil && !s.log.readEntries(log) {
		return nil, errDamaged
	}
	if s.log.markStored(); !s.log.readEntries(in.Rest) {
		return nil, errDamaged
	}
	if s.Seen, err = forgery.ParseSeen(seen); err == nil && state[0] == format {
		err = s.decode(channels, fields, inputs)
	} else if err == nil {
		err = s.decodeFormat1(channels, fields, inputs)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return s, nil
}

func (s *Session) tracks() (all []*track) {
	for _, v := range s.Visitors {
		all = append(all, v.Tracks...)
	}
	return all
}

func (s *Session) decode(channels evidence.Channels, fields, inputs []byte) (err error) {
	c := varint.Coder{In: &varint.Reader{Rest: fields}, Words: history.Words}
	if s.code(&c); c.In.Failed || len(c.In.Rest) > 0 || len(s.Visitors) == 0 {
		return errors.New("its fields are malformed")
	}
	for _, v := range s.Visitors {
		v.session = s
	}
	in := varint.Reader{Rest: inputs}
	for _, t := range s.tracks() {
		if channels.Named(t.Name) == nil {
			return errors.New("one of its channels is unknown")
		}
		t.channel = channels.Named(t.Name)
		if t.recent, err = t.channel.Parse(in.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

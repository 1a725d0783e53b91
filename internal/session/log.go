package session

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// A session remembers its latest MaxHistory windows. It hands them to the history in
// runs of archiveRun, until it has handed over MaxArchived, and the rest when it ends.
const (
	MaxHistory  = 200
	MaxArchived = 10_000
	archiveRun  = 100
)

// History returns the latest windows, oldest first.
func (s *Session) History() []history.Window { return s.log.latest(s.log.windows) }

// Unarchived returns those of them that the history lacks.
func (s *Session) Unarchived() []history.Window { return s.log.latest(s.unarchived()) }

func (s *Session) unarchived() int {
	if s.Archived == 0 {
		return s.log.windows
	}
	return min(s.SinceArchived, s.log.windows)
}

func (s *Session) addWindow(w history.Window) {
	s.log.addWindow(packWindow(w))
	if s.SinceArchived++; s.unarchived() >= archiveRun && s.Archived < MaxArchived {
		s.archive()
	}
}

func (s *Session) archive() {
	if run := s.Unarchived(); len(run) > 0 {
		s.log.runs, s.Archived, s.SinceArchived = append(s.log.runs, run), s.Archived+len(run), 0
	}
}

// Archive returns the runs of windows that must be added to the history along with the
// session's stored form. With all, it holds none back.
func (s *Session) Archive(all bool) (runs [][]history.Window) {
	if all {
		s.archive()
	}
	runs, s.log.runs = s.log.runs, nil
	return runs
}

// ChangedAt returns the keystroke from which the windows that ended now have all had a
// verdict, if the last has it.
func (s *Session) ChangedAt(verdict decide.Verdict, now time.Time) (keystroke int, ok bool) {
	for w := range s.log.backward {
		if w.Verdict != verdict || !w.Time.Equal(now) {
			break
		}
		keystroke, ok = w.Keystrokes, true
	}
	return keystroke, ok
}

// A log holds the lists that grow with a session. Now and then they are stored in
// a record of their own, so that each batch rewrites only their latest entries.
type log struct {
	receipts       []receipt
	storedReceipts int

	// The windows are most of a long session's memory, so they stay in their stored form,
	// each after its length. So many bytes at the end are not in the log's record.
	packed            []byte
	windows, unstored int

	outdated bool // whether the record may be in an earlier format

	runs [][]history.Window // on their way to the history
}

// The log is stored once either list has about maxUnstored new entries.
const maxUnstored, usualWindowSize = 24, 32

func (l *log) due() bool {
	return l.outdated || len(l.receipts)-l.storedReceipts >= maxUnstored || l.unstored >= maxUnstored*usualWindowSize
}

func (l *log) markStored() { l.storedReceipts, l.unstored, l.outdated = len(l.receipts), 0, false }

func packWindow(w history.Window) []byte {
	return history.WindowBytes([]history.Window{w}, time.UnixMilli(0))
}

func (l *log) addWindow(packed []byte) {
	if l.windows == MaxHistory {
		in := varint.Reader{Rest: l.packed}
		in.Bytes()
		l.packed, l.windows = in.Rest, l.windows-1
	}
	before := len(l.packed)
	l.packed, l.windows = varint.AppendBytes(l.packed, packed), l.windows+1
	l.unstored = min(l.unstored+len(l.packed)-before, len(l.packed))
}

// backward yields the windows from the latest.
func (l *log) backward(yield func(history.Window) bool) {
	all := make([][]byte, 0, MaxHistory)
	for in := (varint.Reader{Rest: l.packed}); len(in.Rest) > 0; {
		all = append(all, in.Bytes())
	}
	for _, packed := range slices.Backward(all) {
		// Decryption has shown that it is what was written.
		if one, _ := history.ParseWindows(packed, time.UnixMilli(0)); len(one) == 1 && !yield(one[0]) {
			return
		}
	}
}

func (l *log) latest(n int) []history.Window {
	windows := make([]history.Window, n)
	for w := range l.backward {
		if n--; n < 0 {
			break
		}
		windows[n] = w
	}
	return windows
}

// A receipt is enough of a batch to know it again.
type receipt struct {
	stream        uint64
	seq, checksum uint32
}

const receiptSize = 16

func appendEntries(b []byte, receipts []receipt, packed []byte) []byte {
	b = varint.AppendNumbers(b, receiptSize*len(receipts))
	for _, r := range receipts {
		b = binary.LittleEndian.AppendUint64(b, r.stream)
		b = binary.LittleEndian.AppendUint32(b, r.seq)
		b = binary.LittleEndian.AppendUint32(b, r.checksum)
	}
	return append(b, packed...)
}

// readEntries appends the entries in data, and reports whether they were whole.
func (l *log) readEntries(data []byte) bool {
	in := varint.Reader{Rest: data}
	for r := range slices.Chunk(in.Bytes(), receiptSize) {
		if len(r) < receiptSize {
			return false
		}
		l.receipts = append(l.receipts, receipt{binary.LittleEndian.Uint64(r), binary.LittleEndian.Uint32(r[8:]), binary.LittleEndian.Uint32(r[12:])})
	}
	for len(in.Rest) > 0 {
		l.addWindow(in.Bytes())
	}
	return !in.Failed
}

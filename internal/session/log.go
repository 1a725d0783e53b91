package session

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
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
func (s *Session) History() []history.Window { return s.log.latest(len(s.log.windows)) }

// Unarchived returns those of them that the history lacks.
func (s *Session) Unarchived() []history.Window { return s.log.latest(s.unarchived()) }

func (s *Session) unarchived() int {
	if s.Archived == 0 {
		return len(s.log.windows)
	}
	return min(s.SinceArchived, len(s.log.windows))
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
	for _, packed := range slices.Backward(s.log.windows) {
		w := unpackWindow(packed)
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
	receipts []receipt
	windows  []string // packed

	storedReceipts, unstoredWindows int

	runs [][]history.Window // on their way to the history
}

func (l *log) latest(n int) []history.Window {
	windows := make([]history.Window, n)
	for i, packed := range l.windows[len(l.windows)-n:] {
		windows[i] = unpackWindow(packed)
	}
	return windows
}

// maxUnstored is the number of entries of either list at which the log is stored.
const maxUnstored = 24

// A receipt is enough of a batch to know it again.
type receipt struct {
	stream        uint64
	seq, checksum uint32
}

const receiptSize = 16

func (l *log) addWindow(packed string) {
	if len(l.windows) == MaxHistory {
		l.windows = slices.Delete(l.windows, 0, 1)
	}
	l.windows, l.unstoredWindows = append(l.windows, packed), min(l.unstoredWindows+1, MaxHistory)
}

func appendEntries(b []byte, receipts []receipt, windows []string) []byte {
	b = varint.AppendNumbers(b, receiptSize*len(receipts))
	for _, r := range receipts {
		b = binary.LittleEndian.AppendUint64(b, r.stream)
		b = binary.LittleEndian.AppendUint32(b, r.seq)
		b = binary.LittleEndian.AppendUint32(b, r.checksum)
	}
	return varint.AppendBytes(b, windows...)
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
	for all := string(in.Rest); len(in.Rest) > 0; { // The windows share one copy.
		size := len(in.Bytes())
		if size < windowHeader {
			return false
		}
		l.addWindow(all[len(all)-len(in.Rest)-size:][:size])
	}
	return !in.Failed
}

// A packed window is its time, its position, three pairs of verdict and score, and
// its reasons, each followed by a space. After a zero byte come its visitor, its
// typing and any channels' parts.
const windowHeader = 8 + 4 + 3*5

func packWindow(w history.Window) string {
	b := binary.LittleEndian.AppendUint64(make([]byte, 0, 3*windowHeader), uint64(w.Time.UnixMilli()))
	b = binary.LittleEndian.AppendUint32(b, uint32(w.Keystrokes))
	for _, f := range []decide.Finding{{Verdict: w.Verdict, Score: w.Score}, w.Person, w.Device} {
		b = append(b, byte(slices.Index(decide.Verdicts, f.Verdict)))
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(f.Score)))
	}
	for _, reason := range w.Reasons {
		b = append(append(b, reason...), ' ')
	}
	b = appendTyping(varint.AppendNumbers(append(b, 0), w.Visitor), w.Typing)
	for _, part := range w.Parts {
		b = varint.AppendNumbers(varint.AppendBytes(b, part.Channel), part.Count)
		b = binary.AppendUvarint(b, uint64(math.Float32bits(float32(part.Score))))
	}
	return string(b)
}

func unpackWindow(packed string) history.Window {
	b := []byte(packed)
	score := func(bits uint32) float64 { return float64(math.Float32frombits(bits)) }
	finding := func(at int) decide.Finding {
		return decide.Finding{Verdict: decide.Verdicts[int(b[at])%len(decide.Verdicts)], Score: score(binary.LittleEndian.Uint32(b[at+1:]))}
	}
	overall := finding(12)
	r := decide.Result{Verdict: overall.Verdict, Score: overall.Score, Person: finding(17), Device: finding(22), Keystrokes: int(binary.LittleEndian.Uint32(b[8:]))}
	reasons, parts, _ := strings.Cut(packed[windowHeader:], "\x00")
	for reason := range strings.FieldsSeq(reasons) {
		r.Reasons = append(r.Reasons, decide.Reason(reason))
	}
	in := varint.Reader{Rest: []byte(parts)}
	visitor, typing := in.Number(), readTyping(&in, r.Keystrokes)
	for len(in.Rest) > 0 {
		r.Parts = append(r.Parts, decide.Part{Channel: string(in.Bytes()), Count: in.Number(), Score: score(uint32(in.UpTo(math.MaxUint32)))})
	}
	return history.Window{Time: time.UnixMilli(int64(binary.LittleEndian.Uint64(b))).UTC(), Visitor: visitor, Result: r, Typing: typing}
}

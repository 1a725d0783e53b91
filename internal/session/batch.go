package session

import (
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
)

// Limits on what one session accepts, all far above what a person can give.
const (
	MaxStreams  = 2000
	MaxBatches  = 20_000
	MaxBrowsers = 8

	// Batches may come in bursts of batchBurst, and then one each batchInterval.
	// A long one counts once for each batchEvents, since the work is in its events.
	batchBurst    = 1000
	batchInterval = 50 // ms
	batchEvents   = 100
)

// The reasons for refusing a well-formed batch.
var (
	ErrConflict = errors.New("this stream and seq were already used for other input")
	ErrFull     = errors.New("the session is full")
	ErrTooFast  = errors.New("the session is sending batches too fast")
)

// A Batch is some input from one document.
type Batch struct {
	// Stream names the document, which has its own clock and numbers its batches
	// from zero.
	Stream string
	Seq    uint32

	Browser browser.ID
	Proof   string // if the page has asked for one, and the browser has signed it

	Input     evidence.Sample
	TimerStep float64 // of the page's timer, if it was measured
	Automated bool    // whether the browser says that a program controls it

	Pasted int // characters that arrived without typing, after the input

	// Events and Checksum are of the input as it was sent, before any cleaning.
	Events   int
	Checksum uint32
}

// intake is what a session knows of the batches that it has had. The JSON names are format 1's.
type intake struct {
	Streams int `json:"streams,omitzero"`

	// Busy is when the batches so far would have ended, at one each batchInterval,
	// in Unix milliseconds.
	Busy int64 `json:"paid,omitzero"`
}

func hashStream(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

// Admit reports whether a batch is new, and if so counts it. A repeated or
// refused batch changes nothing.
func (s *Session) Admit(b Batch, now time.Time) (bool, error) {
	r, streams := receipt{hashStream(b.Stream), b.Seq, b.Checksum}, s.Intake.Streams+1
	for _, old := range s.log.receipts {
		switch {
		case old == r:
			return false, nil
		case old.stream == r.stream && old.seq == r.seq:
			return false, ErrConflict
		case old.stream == r.stream:
			streams = s.Intake.Streams
		}
	}
	count := max((b.Events+batchEvents-1)/batchEvents, 1)
	busy := max(s.Intake.Busy, now.UnixMilli()) + int64(count)*batchInterval
	switch {
	case streams > MaxStreams:
		return false, fmt.Errorf("%w: it has %d streams; start another", ErrFull, MaxStreams)
	case len(s.log.receipts) >= MaxBatches:
		return false, fmt.Errorf("%w: it has %d batches; start another", ErrFull, MaxBatches)
	case len(s.Visitors) >= MaxBrowsers && s.visitor(b.Browser) == nil:
		return false, fmt.Errorf("%w: it has had %d browsers; start another", ErrFull, MaxBrowsers)
	case busy-now.UnixMilli() > batchBurst*batchInterval:
		return false, ErrTooFast
	}
	s.Intake.Streams, s.Intake.Busy = streams, busy
	s.log.receipts = append(s.log.receipts, r)
	return true, nil
}

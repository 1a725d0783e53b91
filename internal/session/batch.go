package session

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/timeline"
)

// Limits on what one session accepts, all far above what a person can type.
const (
	MaxBatchKeys   = 5000
	MaxStreamBytes = 128
	MaxStreams     = 2000
	MaxBatches     = 20_000

	// Batches may come in bursts of BatchBurst, and then one each BatchInterval.
	// A long one counts once for each BatchKeys, since the work is in its keystrokes.
	BatchBurst    = 1000
	BatchInterval = 50 * time.Millisecond
	BatchKeys     = 100

	maxTimerStep = 60_000
)

// The reasons for refusing a well-formed batch.
var (
	ErrConflict = errors.New("this stream and seq were already used for other keystrokes")
	ErrFull     = errors.New("the session is full")
	ErrTooFast  = errors.New("the session is sending batches too fast")
)

// A Batch is some keystrokes from one document.
type Batch struct {
	// Stream names the document, which has its own clock and numbers its batches
	// from zero.
	Stream string
	Seq    int

	Keys      []timeline.Keystroke // raw; those that timeline.New drops are ignored
	Touches   []timeline.Touch     // nil, or one for each of Keys
	TimerStep float64              // of the page's timer, if it was measured
	Automated bool                 // whether the browser says that a program controls it
}

// Check reports a batch that no session would accept.
func (b Batch) Check() error {
	switch {
	case len(b.Stream) > MaxStreamBytes:
		return fmt.Errorf("stream is longer than %d bytes", MaxStreamBytes)
	case b.Seq < 0 || b.Seq > math.MaxInt32:
		return fmt.Errorf("seq must be from 0 to %d", math.MaxInt32)
	case len(b.Keys) > MaxBatchKeys:
		return fmt.Errorf("keys has %d keystrokes, and a batch may have %d", len(b.Keys), MaxBatchKeys)
	case !(b.TimerStep >= 0 && b.TimerStep <= maxTimerStep):
		return fmt.Errorf("timer_step must be from 0 to %d ms", maxTimerStep)
	}
	return timeline.CheckTouches(b.Touches, len(b.Keys))
}

// intake is what a session knows of the batches that it has had.
type intake struct {
	Streams int `json:"streams,omitzero"`

	// The last batch that had keystrokes, which the next may continue.
	Stream uint64 `json:"stream,omitzero"`
	Seq    uint32 `json:"seq,omitzero"`

	// Paid is when the batches so far would have ended, at one each BatchInterval.
	Paid Moment `json:"paid,omitzero"`

	// Coarsest is the position at which the timer was last as coarse as it is taken to be.
	Coarsest int `json:"coarsest,omitzero"`
}

func receiptOf(b Batch) receipt {
	stream := fnv.New64a()
	stream.Write([]byte(b.Stream))
	content := make([]byte, 0, 16*len(b.Keys))
	for _, k := range b.Keys {
		content = binary.LittleEndian.AppendUint64(content, math.Float64bits(k.Press))
		content = binary.LittleEndian.AppendUint64(content, math.Float64bits(k.Release))
	}
	for _, touch := range b.Touches {
		for _, v := range touch.Values() {
			content = binary.LittleEndian.AppendUint32(content, math.Float32bits(v))
		}
	}
	return receipt{stream.Sum64(), uint32(b.Seq), crc32.ChecksumIEEE(content)}
}

// Admit reports whether a batch that has passed Check is new, and if so counts
// it. A repeated or refused batch changes nothing.
func (s *Session) Admit(b Batch, now time.Time) (bool, error) {
	r, streams := receiptOf(b), s.Intake.Streams+1
	for _, old := range s.annex.receipts {
		switch {
		case old == r:
			return false, nil
		case old.stream == r.stream && old.seq == r.seq:
			return false, ErrConflict
		case old.stream == r.stream:
			streams = s.Intake.Streams
		}
	}
	count := max((len(b.Keys)+BatchKeys-1)/BatchKeys, 1)
	paid := max(s.Intake.Paid, At(now)) + Moment(count)*Moment(BatchInterval.Milliseconds())
	switch {
	case streams > MaxStreams:
		return false, fmt.Errorf("%w: it has %d streams; start another", ErrFull, MaxStreams)
	case len(s.annex.receipts) >= MaxBatches:
		return false, fmt.Errorf("%w: it has %d batches; start another", ErrFull, MaxBatches)
	case paid.Time().Sub(now) > BatchBurst*BatchInterval:
		return false, ErrTooFast
	}
	s.Intake.Streams, s.Intake.Paid = streams, paid
	s.annex.receipts = append(s.annex.receipts, r)
	return true, nil
}

// Add takes in the batch that was just admitted. The key and the memories are
// the account's, for knowing a replay.
func (s *Session) Add(in Setting, b Batch, key *forgery.Key, memories []*forgery.Memory) {
	r := s.annex.receipts[len(s.annex.receipts)-1]
	if b.Automated {
		s.doubt(in.Profile, decide.Automation)
	}
	typing := timeline.NewTouched(b.Keys, b.Touches).Map(asStored)
	if typing.Len() == 0 {
		return
	}
	// Typing from so coarse a timer cannot be screened, so no later window may hold it.
	if reason, _ := decide.Unusable(timeline.Timeline{TimerStep: s.recent.TimerStep}); reason == decide.TimerTooCoarse && b.TimerStep < s.recent.TimerStep {
		s.ruleOut(in.Profile)
		before := s.Sequence
		if s.restart(); before.Alarmed {
			s.Sequence.Alarmed, s.Sequence.Latest = true, before.Latest
		}
		s.recent = timeline.Timeline{}
	}
	if b.TimerStep >= s.recent.TimerStep || s.Keystrokes-s.Intake.Coarsest >= decide.LongWindow {
		s.recent.TimerStep, s.Intake.Coarsest = b.TimerStep, s.Keystrokes+typing.Len()
	}

	follows := r.stream == s.Intake.Stream && r.seq == s.Intake.Seq+1
	s.Intake.Stream, s.Intake.Seq = r.stream, r.seq
	touches := typing.Touches
	for _, segment := range typing.Segments {
		// Stopping at each look makes the outcome the same for any batching.
		for len(segment) > 0 {
			s.resume(in)
			n := min(len(segment), decide.Stride-s.Sequence.Keystrokes%decide.Stride)
			s.extend(segment[:n], touches[:min(n, len(touches))], follows)
			atLook := (s.Sequence.Keystrokes+n)%decide.Stride == 0
			if key.Observe(s.recent, n, &s.Seen, memories...) {
				s.doubt(in.Profile, decide.Replay)
			}
			if atLook && forgery.Automated(s.recent, decide.Stride) {
				s.doubt(in.Profile, decide.Automation)
			}
			if s.judge(in, n); atLook {
				s.study(in.Profile)
			}
			s.forget()
			segment, touches, follows = segment[n:], touches[min(n, len(touches)):], true
		}
		follows = false
	}
}

// asStored rounds as the stored form does, so that a restart changes no score.
func asStored(k timeline.Keystroke) timeline.Keystroke {
	return timeline.Keystroke{Press: math.Round(k.Press*1000) / 1000, Release: math.Round(k.Release*1000) / 1000}
}

// extend appends keys, to the last segment if nothing was typed in between.
func (s *Session) extend(keys timeline.Segment, touches []timeline.Touch, follows bool) {
	s.Keystrokes += len(keys)
	if touches != nil || s.recent.Touches != nil {
		s.recent.Touches = timeline.Join(s.recent, timeline.Timeline{Segments: []timeline.Segment{keys}, Touches: touches}).Touches
	}
	if last := len(s.recent.Segments) - 1; follows && last >= 0 {
		if before := s.recent.Segments[last]; before[len(before)-1].Press <= keys[0].Press {
			s.recent.Segments[last] = slices.Concat(before, keys)
			return
		}
	}
	s.recent.Segments = append(s.recent.Segments, slices.Clone(keys))
}

package tactus

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/timeline"
)

// A Batch is some input from one document.
type Batch struct {
	// Stream names the document, which has its own clock and numbers its batches
	// from zero.
	Stream string
	Seq    int

	// Browser is the browser's public key, if it has one. Proof is a string that the
	// page will give to the site, and Signature the browser's of it. The HTTP API
	// has their forms.
	Browser, Proof, Signature string

	Keys    []timeline.Keystroke // raw; those that timeline.New drops are ignored
	Touches []timeline.Touch     // nil, or one for each of Keys
	Input   Input
	Pasted  int // characters that arrived without typing, after the keys

	TimerStep float64 // of the page's timer in milliseconds, if it was measured
	Automated bool    // whether the browser says that a program controls it
}

// MaxBatchKeys is the most keystrokes in a batch.
const MaxBatchKeys = 5000

// Check returns the [ErrInvalid] for which no session would accept a batch's keystrokes.
func (b Batch) Check() error {
	const maxStreamBytes, maxTimerStep = 128, 60_000
	switch err := timeline.CheckTouches(b.Touches, len(b.Keys)); {
	case len(b.Stream) > maxStreamBytes:
		return invalid("stream is longer than %d bytes", maxStreamBytes)
	case b.Seq < 0 || b.Seq > math.MaxInt32:
		return invalid("seq must be from 0 to %d", math.MaxInt32)
	case len(b.Keys) > MaxBatchKeys:
		return invalid("keys has %d keystrokes, and a batch may have %d", len(b.Keys), MaxBatchKeys)
	case b.Pasted < 0 || b.Pasted > timeline.MaxPaste:
		return invalid("pasted must be from 0 to %d", timeline.MaxPaste)
	case !(b.TimerStep >= 0 && b.TimerStep <= maxTimerStep):
		return invalid("timer_step must be from 0 to %d ms", maxTimerStep)
	case err != nil:
		return invalid("%w", err)
	}
	return nil
}

// AddBatch judges and durably stores a batch from the page that holds token.
// Batches may come in any order, and a repeated one changes nothing.
func (e *Engine) AddBatch(ctx context.Context, token string, b Batch) error {
	if err := b.Check(); err != nil {
		return err
	}
	key, err := browser.ParseKey(b.Browser)
	if err == nil && b.Proof != "" {
		err = browser.CheckProof(key, token, b.Stream, b.Seq, b.Proof, b.Signature)
	}
	if err != nil {
		return invalid("%w", err)
	}
	// Rounding as the stored form does keeps a restart from changing a score.
	typing := timeline.NewTouched(b.Keys, b.Touches)
	for _, segment := range typing.Segments {
		for i, k := range segment {
			segment[i] = timeline.Keystroke{Press: math.Round(k.Press*1000) / 1000, Release: math.Round(k.Release*1000) / 1000}
		}
	}
	sample, err := decode(e.accounts.Channels, Sample{Typing: typing, Input: b.Input})
	if err != nil {
		return err
	}
	events := len(b.Keys) - typing.Len() // Those that were dropped took work too.
	for c, in := range e.accounts.Channels.In(sample.Input) {
		if spec := c.Spec(); spec.MaxBatch > 0 && in.Len() > spec.MaxBatch {
			return invalid("%s has %d, and a batch may have %d", spec.Field, in.Len(), spec.MaxBatch)
		}
		events += in.Len()
	}
	return e.accounts.AddBatch(ctx, token, key, session.Batch{
		Stream: b.Stream, Seq: uint32(b.Seq), Proof: b.Proof, Input: sample.Input, TimerStep: b.TimerStep, Automated: b.Automated,
		Pasted: b.Pasted, Events: events, Checksum: b.checksum(),
	})
}

// checksum is stored, to tell a repeated batch from another under the same number.
func (b Batch) checksum() uint32 {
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
	sum := crc32.ChecksumIEEE(content)
	for _, channel := range slices.Sorted(maps.Keys(b.Input)) {
		sum = crc32.Update(sum, crc32.IEEETable, b.Input[channel])
	}
	if content = content[:0]; b.Pasted > 0 {
		content = binary.AppendUvarint(content, uint64(b.Pasted))
	}
	return crc32.Update(sum, crc32.IEEETable, append(content, b.Proof...))
}

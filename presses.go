package tactus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/timeline"
)

// Bounds on presses with keys. A small batch would give away what was typed.
const (
	MinPressBatch  = 200
	MaxPressBatch  = 1000
	MaxKeptPresses = account.MaxKeptPresses // for one account

	maxKeyBytes = 32
)

// A KeyedPress is a press on a drawn keyboard with its key, and without its time.
// Lengths are in widths and heights of the key, and nil is not measured.
type KeyedPress struct {
	Key      string   `json:"key"`
	X        *float32 `json:"x" nullable:"false"`
	Y        *float32 `json:"y" nullable:"false"`
	Hold     *float32 `json:"hold_ms" nullable:"false"`
	Pressure *float32 `json:"pressure" required:"false"`
	Size     *float32 `json:"size" required:"false"`
	DriftX   *float32 `json:"drift_x" required:"false"`
	DriftY   *float32 `json:"drift_y" required:"false"`
}

// Touch returns all of the press but its key and its hold.
func (p KeyedPress) Touch() timeline.Touch {
	return timeline.NullableTouch{p.X, p.Y, p.Pressure, p.Size, p.DriftX, p.DriftY}.Touch()
}

func (p KeyedPress) check() error {
	switch {
	case p.Key == "" || len(p.Key) > maxKeyBytes || !utf8.ValidString(p.Key) || strings.ContainsFunc(p.Key, unicode.IsControl):
		return fmt.Errorf("key must be a name of 1 to %d bytes, with no control character", maxKeyBytes)
	case p.X == nil || p.Y == nil || p.Hold == nil:
		return errors.New("x, y and hold_ms must be numbers")
	case *p.Hold < 0:
		return errors.New("hold_ms cannot be negative")
	}
	return p.Touch().Check()
}

// storedBatch returns the batch sorted by content, which leaves no trace of its order.
func storedBatch(presses []KeyedPress) (json.RawMessage, error) {
	if len(presses) < MinPressBatch || len(presses) > MaxPressBatch {
		return nil, fmt.Errorf("a batch must have from %d to %d presses, not %d", MinPressBatch, MaxPressBatch, len(presses))
	}
	encoded := make([]json.RawMessage, len(presses))
	for i, p := range presses {
		err := p.check()
		if err == nil {
			encoded[i], err = json.Marshal(p)
		}
		if err != nil {
			return nil, fmt.Errorf("presses[%d]: %w", i, err)
		}
	}
	slices.SortFunc(encoded, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	return json.Marshal(encoded)
}

// AddPresses keeps a batch of presses with keys, from the page that holds token,
// for training and evaluating touch models. No verdict uses them, and neither
// their order nor the time is kept. A repeated batch changes nothing. Beyond
// MaxKeptPresses, a new batch displaces others at random.
func (e *Engine) AddPresses(ctx context.Context, token string, presses []KeyedPress) error {
	stored, err := storedBatch(presses)
	if err != nil {
		return invalid("%w", err)
	}
	return e.accounts.AddPresses(ctx, token, account.PressBatch{Count: len(presses), Presses: stored})
}

func decodePresses(stored []account.PressBatch) (batches [][]KeyedPress, err error) {
	for _, b := range stored {
		var presses []KeyedPress
		err = errors.Join(err, json.Unmarshal(b.Presses, &presses))
		batches = append(batches, presses)
	}
	return batches, err
}

// Uploads are the batches of presses with keys that are kept for one account.
type Uploads struct {
	Account string
	Batches [][]KeyedPress
}

// Uploads yields what [Engine.AddPresses] has kept, for each account that has
// any. Each is logged as an export.
func (e *Engine) Uploads(ctx context.Context) iter.Seq2[Uploads, error] {
	return func(yield func(Uploads, error) bool) {
		stopped := errors.New("the caller has stopped")
		err := e.accounts.EachUpload(ctx, func(name string, stored []account.PressBatch) error {
			batches, err := decodePresses(stored)
			if err == nil && !yield(Uploads{name, batches}, nil) {
				return stopped
			}
			return err
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Uploads{}, err)
		}
	}
}

package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/timeline"
)

// Bounds on presses with keys. A small batch would give away what was typed.
const (
	MinPressBatch = 200
	MaxPressBatch = 1000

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
// [account.MaxKeptPresses], a new batch displaces others at random.
func (s *Service) AddPresses(ctx context.Context, token string, presses []KeyedPress) error {
	stored, err := storedBatch(presses)
	if err != nil {
		return account.KindError{Err: err, Kind: account.ErrInvalid}
	}
	return s.Accounts.AddPresses(ctx, token, account.PressBatch{Count: len(presses), Presses: stored})
}

// Uploads are the batches of presses with keys that are kept for one account.
type Uploads struct {
	Account string
	Batches [][]KeyedPress
}

// Uploads returns what [Service.AddPresses] has kept, for each account that has
// any. Each is logged as an export.
func (s *Service) Uploads(ctx context.Context) (all []Uploads, _ error) {
	err := s.Accounts.EachUpload(ctx, func(name string, stored []account.PressBatch) (err error) {
		batches := make([][]KeyedPress, len(stored))
		for i, b := range stored {
			err = errors.Join(err, json.Unmarshal(b.Presses, &batches[i]))
		}
		all = append(all, Uploads{name, batches})
		return err
	})
	return all, err
}

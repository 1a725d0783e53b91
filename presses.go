package tactus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// Bounds on presses with keys. A small batch would give away what was typed.
const (
	MinPressBatch  = 200
	MaxPressBatch  = 1000
	MaxKeptPresses = 10_000 // for one account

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
	slices.SortFunc(encoded, compareJSON)
	return json.Marshal(encoded)
}

func compareJSON(a, b json.RawMessage) int { return bytes.Compare(a, b) }

// A pressBatch is one upload. Batches are kept apart because each is mostly one
// sitting, but they too are sorted by content.
type pressBatch struct {
	Count   int             `json:"count"`
	Presses json.RawMessage `json:"presses"`
}

// AddPresses keeps a batch of presses with keys, from the page that holds token,
// for training and evaluating touch models. No verdict uses them, and neither
// their order nor the time is kept. A repeated batch changes nothing. Beyond
// MaxKeptPresses, a new batch displaces others at random.
func (e *Engine) AddPresses(ctx context.Context, token string, presses []KeyedPress) error {
	added, err := storedBatch(presses)
	if err != nil {
		return invalid("%w", err)
	}
	return e.updateSession(ctx, token, holdsToken(token), func(c *change, _ *liveSession) error {
		batches, total := c.pressBatches(), len(presses)
		for _, b := range batches {
			if total += b.Count; bytes.Equal(b.Presses, added) {
				return nil
			}
		}
		for total > MaxKeptPresses {
			i := rand.IntN(len(batches))
			total -= batches[i].Count
			batches = slices.Delete(batches, i, i+1)
		}
		batches = append(batches, pressBatch{len(presses), added})
		slices.SortFunc(batches, func(a, b pressBatch) int { return compareJSON(a.Presses, b.Presses) })
		data, err := json.Marshal(batches)
		if c.fail(err); c.pressesID == 0 {
			c.pressesID = c.newID()
		}
		c.edit.Put = append(c.edit.Put, store.Record{ID: c.pressesID, Kind: store.Presses, Data: data})
		return nil
	})
}

// pressBatches reads the store each time, since they are large and seldom needed.
func (c *change) pressBatches() (batches []pressBatch) {
	if c.pressesID == 0 {
		return nil
	}
	c.fail(c.awaitLast(c.ctx))
	r, err := c.engine.store.Record(c.ctx, store.Presses, c.pressesID)
	if errors.Is(err, store.ErrNotFound) {
		err = store.ErrConflict // erased meanwhile
	} else if err == nil {
		err = json.Unmarshal(r.Data, &batches)
	}
	c.fail(err)
	return batches
}

// Uploads are the batches of presses with keys that are kept for one account.
type Uploads struct {
	Account string
	Batches [][]KeyedPress
}

func uploadsIn(r store.Record) (Uploads, error) {
	var batches []struct{ Presses []KeyedPress }
	err := json.Unmarshal(r.Data, &batches)
	uploads := Uploads{Account: r.Account}
	for _, b := range batches {
		uploads.Batches = append(uploads.Batches, b.Presses)
	}
	return uploads, aboutAccount(r.Account, err)
}

// Uploads yields what [Engine.AddPresses] has kept, for each account that has
// any. Each is logged as an export.
func (e *Engine) Uploads(ctx context.Context) iter.Seq2[Uploads, error] {
	const perRead = 16
	return func(yield func(Uploads, error) bool) {
		for before := store.ID(math.MaxInt64); ; {
			records, err := e.store.Records(ctx, store.Presses, before, perRead)
			if err != nil {
				yield(Uploads{}, err)
			}
			if len(records) == 0 {
				return
			}
			for _, r := range records {
				uploads, err := uploadsIn(r)
				if err == nil {
					err = e.store.Note(ctx, store.Exported, r.Account)
				}
				if err != nil {
					yield(Uploads{}, err)
				}
				if err != nil || !yield(uploads, nil) {
					return
				}
				before = r.ID
			}
		}
	}
}

// Export returns all that is kept about an account, with its presses with keys,
// which it may have without ever having been enrolled. Otherwise an account that
// was never enrolled gives [ErrNotFound]. The export is logged.
func (e *Engine) Export(ctx context.Context, name string) (Export, error) {
	stored, err := e.store.State(ctx, name)
	if err != nil {
		return Export{}, err
	}
	var uploads Uploads
	if i := slices.IndexFunc(stored.Records, func(r store.Record) bool { return r.Kind == store.Presses }); i >= 0 {
		if uploads, err = uploadsIn(stored.Records[i]); err != nil {
			return Export{}, err
		}
	}
	account, err := e.Account(ctx, name)
	if errors.Is(err, ErrNotFound) && uploads.Batches != nil {
		account, err = Account{Name: name}, nil
	}
	if err == nil {
		err = e.store.Note(ctx, store.Exported, name)
	}
	if err != nil {
		return Export{}, err
	}
	export := account.Export()
	export.Presses = uploads.Batches
	return export, nil
}

package account

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/store"
)

// MaxKeptPresses is the most presses with keys that an account keeps.
const MaxKeptPresses = 10_000

// A PressBatch is one upload of presses with keys. Batches are kept apart because
// each is mostly one sitting, and sorted by content to leave no trace of their order.
type PressBatch struct {
	Count   int             `json:"count"`
	Presses json.RawMessage `json:"presses"`
}

// AddPresses keeps a batch from the page that holds token.
func (s *Service) AddPresses(ctx context.Context, token string, added PressBatch) error {
	return s.withToken(ctx, token, func(tx *transaction, _ *liveSession) error {
		batches, total := tx.pressBatches(), added.Count
		for _, b := range batches {
			if total += b.Count; bytes.Equal(b.Presses, added.Presses) {
				return nil
			}
		}
		for total > MaxKeptPresses {
			i := rand.IntN(len(batches))
			total -= batches[i].Count
			batches = slices.Delete(batches, i, i+1)
		}
		batches = append(batches, added)
		slices.SortFunc(batches, func(a, b PressBatch) int { return bytes.Compare(a.Presses, b.Presses) })
		data, err := json.Marshal(batches)
		tx.fail(err)
		tx.put(&tx.pressesID, store.Record{Kind: store.Presses, Data: data})
		return nil
	})
}

// pressBatches reads the store each time, since they are large and seldom needed.
func (tx *transaction) pressBatches() (batches []PressBatch) {
	if tx.pressesID == 0 {
		return nil
	}
	tx.fail(tx.awaitLast(tx.ctx))
	r, err := tx.service.Store.Record(tx.ctx, store.Presses, tx.pressesID)
	if errors.Is(err, store.ErrNotFound) {
		err = store.ErrConflict // erased meanwhile
	} else if err == nil {
		err = json.Unmarshal(r.Data, &batches)
	}
	tx.fail(err)
	return batches
}

// EachUpload calls do with the batches of each account that has any, and logs each
// as an export.
func (s *Service) EachUpload(ctx context.Context, do func(name string, batches []PressBatch) error) error {
	return s.eachRecord(ctx, store.Presses, func(r store.Record) error {
		var batches []PressBatch
		if err := json.Unmarshal(r.Data, &batches); err != nil {
			return s.About(r.Account, err)
		}
		if err := s.Store.Note(ctx, store.Exported, r.Account); err != nil {
			return err
		}
		return do(r.Account, batches)
	})
}

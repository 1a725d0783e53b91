package tactus

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

type pass struct {
	TokenHash []byte    `json:"token_hash"`
	Note      string    `json:"note"`
	Until     time.Time `json:"until"`
}

var errNoPass = kindError{errors.New("the pass is wrong, expired or revoked"), ErrNotFound}

// IssuePass returns a token that stands for note, in every process, until a
// time. It keeps a sign-in to the console.
func (e *Engine) IssuePass(ctx context.Context, note string, until time.Time) (token string, _ error) {
	id, err := e.store.NewID(ctx)
	if err != nil {
		return "", err
	}
	token = e.store.NewHandle(id)
	data, err := json.Marshal(pass{hashToken(token), note, until})
	if err == nil {
		err = e.store.PutConsoleSession(ctx, id, data, until)
	}
	if err != nil {
		return "", err
	}
	return token, nil
}

// CheckPass returns a token's note, or [ErrNotFound].
func (e *Engine) CheckPass(ctx context.Context, token string) (note string, _ error) {
	var p pass
	r, err := e.store.Record(ctx, store.ConsoleSession, e.store.Locate(token))
	if err == nil {
		err = json.Unmarshal(r.Data, &p)
	}
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return "", err
	case subtle.ConstantTimeCompare(p.TokenHash, hashToken(token)) == 0, !e.now().Before(p.Until):
		return "", errNoPass
	}
	return p.Note, nil
}

// RevokePass stops a token from working, if it works.
func (e *Engine) RevokePass(ctx context.Context, token string) error {
	if _, err := e.CheckPass(ctx, token); errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return e.store.Discard(ctx, e.store.Locate(token))
}

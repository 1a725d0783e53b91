package tactus

import (
	"context"
	"fmt"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// A ForgeryError refuses typing that no person was doing at the time.
type ForgeryError struct {
	Reasons []Reason // Replay, Automation or both
}

func (e *ForgeryError) Error() string {
	return fmt.Sprintf("the typing was not learnt, because it reads as %v", e.Reasons)
}

// EnrollScreened is [Engine.Enroll] for typing that came over a network. It
// returns a [*ForgeryError] for typing that the account has seen before or that
// a machine made.
func (e *Engine) EnrollScreened(ctx context.Context, account string, typing timeline.Timeline) (Enrollment, error) {
	if err := (Sample{account, typing}).Check(); err != nil {
		return Enrollment{}, err
	}
	var enrolled Enrollment
	err := e.updateOrCreate(ctx, account, func(c *change) error {
		if reasons := c.screen(typing); reasons != nil {
			return &ForgeryError{reasons}
		}
		c.setFailed(nil)
		c.edit.Log = store.Enrolled
		enrolled = enrollment(account, typing, c.editProfile().Learn(e.model.inner, typing, c.now))
		return nil
	})
	if err != nil {
		return Enrollment{}, err
	}
	return enrolled, nil
}

// VerifyScreened is [Engine.Verify] for typing that came over a network. Typing
// that the account has seen before, or that a machine made, never matches. So
// the same typing can match only once, and it takes 50 keystrokes to match at all.
func (e *Engine) VerifyScreened(ctx context.Context, account string, typing timeline.Timeline) (Result, error) {
	result, err := e.Verify(ctx, account, typing)
	if err != nil {
		return Result{}, err
	}
	var reasons []Reason
	err = e.updateOrCreate(ctx, account, func(c *change) error {
		reasons = c.screen(typing)
		if result.Verdict != Insufficient && result.Verdict != Learning && !c.attempt(0, reasons == nil && session.Unproven(result, typing.Len()).Verdict == Match) {
			reasons = append(reasons, decide.TooManyAttempts)
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	if reasons != nil {
		result = session.Doubt(result, reasons...)
		result.Account = account
	}
	return session.Unproven(result, typing.Len()), nil
}

func (e *Engine) replayKey(account string) *forgery.Key {
	return forgery.NewKey(e.store.Secret("replay"), account)
}

// screen returns the reasons to think that typing is not a person's typing now.
// It remembers only typing that passes, so that repeating a forgery pushes
// nothing out.
func (c *change) screen(typing timeline.Timeline) (reasons []Reason) {
	var seen forgery.Memory
	if c.key.Observe(typing, typing.Len(), &seen, c.memories(nil)...) {
		reasons = append(reasons, Replay)
	}
	if forgery.Automated(typing, typing.Len()) {
		reasons = append(reasons, Automation)
	}
	if reasons == nil {
		c.remember(&seen)
	}
	return reasons
}

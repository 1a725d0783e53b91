package tactus

import (
	"errors"
	"fmt"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
)

// Errors that callers can tell apart with [errors.Is].
var (
	ErrInvalid  = account.ErrInvalid // a name or some input cannot be accepted
	ErrNotFound = store.ErrNotFound  // there is no such account

	ErrNoSession     = account.ErrNoSession // it may have ended or expired
	ErrBatchConflict = session.ErrConflict  // other input came under the same stream and seq
	ErrSessionFull   = session.ErrFull      // it has had as many streams or batches as it may
	ErrTooFast       = session.ErrTooFast   // the batch may be sent again shortly

	ErrNoStore    = store.ErrNoStore    // Config.MustExist is set, and there is no store
	ErrMissingKey = store.ErrMissingKey // the store needs an encryption key
	ErrWrongKey   = store.ErrWrongKey   // it needs another

	// ErrUnavailable marks a failure of the database, from which an engine recovers
	// by itself. A change that gives it may or may not have been stored.
	ErrUnavailable = store.ErrUnavailable
)

func invalid(format string, args ...any) error {
	return account.KindError{Err: fmt.Errorf(format, args...), Kind: ErrInvalid}
}

// An AccountError names the account that an error is about. Err leaves the name
// out, for logs.
type AccountError struct {
	Account string
	Err     error
}

func (e *AccountError) Error() string { return fmt.Sprintf("account %q: %v", e.Account, e.Err) }
func (e *AccountError) Unwrap() error { return e.Err }

func aboutAccount(name string, err error) error {
	if _, named := errors.AsType[*AccountError](err); err == nil || named {
		return err
	}
	return &AccountError{name, err}
}

// A ForgeryError refuses input that no person was giving at the time.
type ForgeryError struct {
	Reasons []Reason // Replay, Automation or both
}

func (e *ForgeryError) Error() string {
	return fmt.Sprintf("the typing was not learnt, because it reads as %v", e.Reasons)
}

package tactus

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

// A Sample is a recording and the account that it belongs to.
type Sample struct {
	Account string
	Typing  timeline.Timeline
	Input   Input
	Pastes  []timeline.Paste // which only [Engine.Authorship] reads
}

// Input holds that of any channels besides typing and touch, as the fields that the
// HTTP API takes. Other names are ignored.
type Input map[string]json.RawMessage

// InputNames returns the names that an [Input] can have.
func (e *Engine) InputNames() (names []string) {
	for _, c := range e.accounts.Channels {
		if c.Spec().Decode != nil {
			names = append(names, c.Spec().Field)
		}
	}
	return names
}

// maxNameBytes is above the longest possible e-mail address.
const maxNameBytes = 256

func checkName(name string) error {
	switch {
	case name == "":
		return invalid("the account name is empty")
	case name == "/":
		return invalid("the account name is a lone slash, which the path of a URL cannot hold")
	case len(name) > maxNameBytes:
		return invalid("the account name is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name):
		return invalid("the account name %q is not UTF-8", name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return invalid("the account name %q has a control character", name)
	}
	return nil
}

func checkTyping(typing timeline.Timeline) error {
	if err := typing.Check(); err != nil {
		return invalid("%w; timeline.New cleans raw keystrokes", err)
	}
	return nil
}

// Check returns the [ErrInvalid] for which the sample's name or typing could not be enrolled.
func (s Sample) Check() error {
	switch err := cmp.Or(checkName(s.Account), checkTyping(s.Typing)); {
	case err != nil:
		return err
	case model.TooCoarse(s.Typing):
		return invalid("the times move in steps of %.0f ms, too coarse to learn from", s.Typing.Step())
	case s.Typing.Len() == 0 && len(s.Input) == 0:
		return invalid("there are no keystrokes to enrol")
	}
	return nil
}

// decode parts a sample's input among the channels.
func decode(channels evidence.Channels, s Sample) (account.Sample, error) {
	if err := checkTyping(s.Typing); err != nil {
		return account.Sample{}, err
	}
	input := keystrokes.Split(s.Typing)
	if err := channels.Decode(input, s.Input); err != nil {
		return account.Sample{}, invalid("%w", err)
	}
	for name, in := range input {
		input[name] = in.WithTimerStep(s.Typing.TimerStep)
	}
	return account.Sample{Account: s.Account, Input: input}, nil
}

func decodeEnrollment(channels evidence.Channels, s Sample) (account.Sample, error) {
	if err := s.Check(); err != nil {
		return account.Sample{}, err
	}
	sample, err := decode(channels, s)
	if err == nil && !channels.Usable(sample.Input) {
		err = invalid("there is no usable input to enrol")
	}
	return sample, err
}

// An Enrollment says what became of a sample.
type Enrollment struct {
	Account    string `json:"account"`
	Keystrokes int    `json:"keystrokes"` // in the sample
	Device     int    `json:"device"`     // the ID of the device that most of it went to
	Ready      bool   `json:"ready"`      // whether any device that it went to can now be judged against
}

// Enroll adds typing to an account, which it makes if there is none. The typing
// is taken on trust to be the owner's. If it comes from a device that the
// profile does not know, the profile gains that device.
func (e *Engine) Enroll(ctx context.Context, account string, typing timeline.Timeline) (Enrollment, error) {
	enrolled, err := e.EnrollAll(ctx, []Sample{{Account: account, Typing: typing}})
	if err != nil {
		return Enrollment{}, err
	}
	return enrolled[0], nil
}

// EnrollAll enrols the samples in order, on all cores, and stores all of them or none.
func (e *Engine) EnrollAll(ctx context.Context, samples []Sample) (_ []Enrollment, err error) {
	decoded := make([]account.Sample, len(samples))
	for i, s := range samples {
		if decoded[i], err = decodeEnrollment(e.accounts.Channels, s); err != nil {
			return nil, err
		}
	}
	enrolled, err := e.accounts.EnrollAll(ctx, decoded)
	return convert(enrolled, func(e account.Enrollment) Enrollment { return Enrollment(e) }), err
}

// EnrollScreened is [Engine.Enroll] for a sample that came over a network. It
// returns a [*ForgeryError] for one that the account has seen before or that a
// machine made.
func (e *Engine) EnrollScreened(ctx context.Context, s Sample) (Enrollment, error) {
	sample, err := decodeEnrollment(e.accounts.Channels, s)
	if err != nil {
		return Enrollment{}, err
	}
	enrolled, forged, err := e.accounts.EnrollScreened(ctx, sample)
	if err == nil && forged != nil {
		err = &ForgeryError{newReasons(forged)}
	}
	return Enrollment(enrolled), err
}

// Verify judges whether typing is by an account's owner, on one of their devices.
// It is for studying recordings: it learns nothing, and remembers nothing. An
// account that was never enrolled gives [ErrNotFound].
func (e *Engine) Verify(ctx context.Context, account string, typing timeline.Timeline) (Result, error) {
	return e.VerifySample(ctx, Sample{Account: account, Typing: typing})
}

// VerifySample is [Engine.Verify] for input of any channels.
func (e *Engine) VerifySample(ctx context.Context, s Sample) (Result, error) {
	return e.verify(ctx, s, e.accounts.Verify)
}

// VerifyScreened is [Engine.Verify] for a sample that came over a network. One that
// the account has seen before, or that a machine made, never matches. Nor does any
// after five failed attempts in a row, until a confirm, a trusted start or an enrolment.
func (e *Engine) VerifyScreened(ctx context.Context, s Sample) (Result, error) {
	return e.verify(ctx, s, e.accounts.VerifyScreened)
}

func (e *Engine) verify(ctx context.Context, s Sample, judge func(context.Context, account.Sample) (decide.Result, error)) (Result, error) {
	sample, err := decode(e.accounts.Channels, s)
	if err != nil {
		return Result{}, err
	}
	r, err := judge(ctx, sample)
	if err != nil {
		return Result{}, err
	}
	return newResult(s.Account, r), nil
}

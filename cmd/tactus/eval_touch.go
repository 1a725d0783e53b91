package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/touch"
)

// touchFlags holds the flags of eval's protocol for touch.
type touchFlags struct {
	Window *int     `placeholder:"N" help:"With --model touch, keysens-discriminant or keysens-generative: presses judged together (default: 5)."`
	FRR    *float64 `name:"frr" placeholder:"SHARE" help:"With those models: the false reject rate at which each subject's false accepts are counted (default: 0.046)."`
}

func (c *evalCmd) touchProtocol(a *app) (protocol, error) {
	settings := eval.TouchSettings{Model: a.Model, Window: 5, FRR: 0.046} // the paper's
	if c.Window != nil {
		settings.Window = *c.Window
	}
	if c.FRR != nil {
		settings.FRR = *c.FRR
	}
	switch isShare := settings.FRR >= 0 && settings.FRR < 1; {
	case c.splitsTyping():
		return nil, errors.New("a model of touch judges each subject's last long session; leave out " + typingFlags)
	case settings.Window < touch.MinPresses || settings.Window > touch.MaxWindow:
		return nil, fmt.Errorf("--window must be from %d to %d", touch.MinPresses, touch.MaxWindow)
	case !isShare:
		return nil, errors.New("--frr must be a share from 0 to under 1, such as 0.046 for 4.6%")
	}
	return func(ctx context.Context, samples []table.Sample) (eval.Measurement, error) {
		return eval.MeasureTouch(ctx, samples, settings, a.out.progress("evaluating"))
	}, nil
}

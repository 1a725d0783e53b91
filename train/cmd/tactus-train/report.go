package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/train"
)

// progress prints a line for each net every twentieth of the way. Lines suit a
// long run better than a bar does, as it is usually logged to a file.
type progress struct {
	out   io.Writer
	steps int

	mu   sync.Mutex
	nets map[string]*interval
}

// An interval sums up a net's steps since its last line.
type interval struct {
	began time.Time
	steps int
	loss  float64
}

func newProgress(out io.Writer, steps int) *progress {
	return &progress{out: out, steps: steps, nets: map[string]*interval{}}
}

func (p *progress) step(net string, step int, loss float64) {
	const lines = 20
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.nets[net]
	if s == nil {
		p.nets[net] = &interval{began: time.Now()}
		fmt.Fprintf(p.out, "%s net: starting at step %d of %d\n", net, step, p.steps)
		return
	}
	s.steps, s.loss = s.steps+1, s.loss+loss
	if done := step * lines / p.steps; done > (step-1)*lines/p.steps {
		left := time.Since(s.began) / time.Duration(s.steps) * time.Duration(p.steps-step)
		fmt.Fprintf(p.out, "%s net: [%-*s] step %d, loss %.3f, %s left\n",
			net, lines, strings.Repeat("=", done), step, s.loss/float64(s.steps), left.Round(time.Second))
		*s = interval{began: time.Now()}
	}
}

// printErrors shows how well a model tells the held-out subjects apart, by
// their first and last keystrokes.
func printErrors(ctx context.Context, label string, f model.File, subjects []train.Subject) error {
	network, err := model.NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		return err
	}
	var profiles, probes [][]float32
	for _, s := range subjects {
		length := min(300, s.Typing.Len()/2)
		profiles = append(profiles, network.Embed(s.Typing.Head(length)).Both)
		probes = append(probes, network.Embed(s.Typing.Tail(length)).Both)
	}
	m, err := eval.Measure(ctx, profiles, probes, nil)
	if err != nil {
		return err
	}
	fmt.Printf("%s: equal error rate %.2f%% (%.2f to %.2f) on the calibration subjects\n",
		label, 100*m.EER, 100*m.EERInterval[0], 100*m.EERInterval[1])
	return nil
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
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

// printErrors shows how well a model tells the held-out subjects apart, by their
// first and last keystrokes. Calibration moves only the verdicts, and not the EER.
func printErrors(ctx context.Context, out io.Writer, label string, f model.File, subjects []train.Subject) error {
	data, err := f.Encode()
	if err != nil {
		return err
	}
	m, err := model.New(data)
	if err != nil {
		return err
	}
	var samples []table.Sample
	length := 300
	for i, s := range subjects {
		samples, length = append(samples, table.Sample{Subject: strconv.Itoa(i), Timeline: s.Typing}), min(length, s.Typing.Len()/2)
	}
	cohort, err := eval.NewCohort(samples, eval.Split{Enroll: length, Probe: length, From: eval.End})
	if err != nil {
		return err
	}
	quietly := func(int, int) {}
	rates, typingErr := cohort.Typing(ctx, m, quietly)
	v, verdictsErr := cohort.Verdicts(ctx, m, quietly)
	if err := cmp.Or(typingErr, verdictsErr); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s: equal error rate %s (%.2f to %.2f); owners: %s match, %s mismatch; strangers: %s match, %s mismatch\n",
		label, eval.Percent(rates.Both.EER), 100*rates.Both.EERInterval[0], 100*rates.Both.EERInterval[1],
		eval.Percent(v.Owners.Match), eval.Percent(v.Owners.Mismatch), eval.Percent(v.Strangers.Match), eval.Percent(v.Strangers.Mismatch))
	return err
}

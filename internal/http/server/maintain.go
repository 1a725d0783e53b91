package server

import (
	"context"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/webhook"
)

// A chore is work that is done at the start, and then again and again.
type chore struct {
	doing         string
	period, retry time.Duration // the pauses after a success and after a failure
	deadline      time.Duration
	do            func(context.Context) error
}

func (s *Server) chores() []chore {
	sweepEvery := min(time.Minute, s.Engine.Policy().Idle)
	chores := []chore{
		{"checking the store", probeEvery, probeEvery, time.Minute, s.ready},
		{"sweeping sessions", sweepEvery, sweepEvery, 10 * time.Minute, s.sweep},
		{"applying the retention limits", 24 * time.Hour, 5 * time.Minute, 12 * time.Hour, s.expire},
	}
	if s.Webhook != nil {
		chores = append(chores, chore{"delivering webhooks", 250 * time.Millisecond, time.Second, time.Hour, s.deliver})
	}
	if s.Certificate != nil {
		chores = append(chores, chore{"renewing the certificate", time.Second, time.Second, time.Minute, func(context.Context) error {
			s.Certificate.renew(s.Log)
			return nil
		}})
	}
	return chores
}

// maintain does the chores until ctx ends.
func (s *Server) maintain(ctx context.Context) {
	var wg sync.WaitGroup
	for _, c := range s.chores() {
		wg.Go(func() { s.repeat(ctx, c) })
	}
	wg.Wait()
}

func (s *Server) repeat(ctx context.Context, c chore) {
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, c.deadline)
		err := c.do(limited)
		if cancel(); err == nil || ctx.Err() != nil {
			pause(ctx, c.period)
			continue
		}
		s.logError(c.doing, err)
		pause(ctx, c.retry)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (s *Server) sweep(ctx context.Context) error {
	ended, err := s.Engine.Sweep(tactus.WithActor(ctx, "expiry"))
	s.metrics.expired.Add(float64(ended))
	return err
}

func (s *Server) expire(ctx context.Context) error {
	erased, err := s.Engine.Expire(tactus.WithActor(ctx, "retention"))
	if s.metrics.erased.Add(float64(erased)); erased > 0 {
		s.Log.Info("erased accounts that had gone unused", "accounts", erased)
	}
	return err
}

func (s *Server) deliver(ctx context.Context) error {
	return s.Webhook.Deliver(ctx, s.Engine, func(outcome webhook.Outcome, err error) {
		s.metrics.webhooks.WithLabelValues(string(outcome)).Inc()
		if err == nil {
			return
		}
		if count, due := s.webhookLog.note(); due {
			s.Log.Warn("a webhook was not delivered", "outcome", outcome, "error", err, "failures", count)
		}
	})
}

package server

import (
	"context"
	"sync"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/webhook"
	"github.com/tactus-auth/tactus/internal/store"
)

// A periodicJob runs when the server starts, and again after each pause.
type periodicJob struct {
	doing         string
	period, retry time.Duration // the pauses after a success and after a failure
	deadline      time.Duration
	do            func(context.Context) error
}

func (s *Server) periodicJobs() []periodicJob {
	sweepEvery := min(time.Minute, s.Engine.Policy().Idle)
	jobs := []periodicJob{
		{"checking the store", probeEvery, probeEvery, time.Minute, s.ready},
		{"sweeping sessions", sweepEvery, sweepEvery, 10 * time.Minute, s.sweep},
		{"applying the retention limits", 24 * time.Hour, 5 * time.Minute, 12 * time.Hour, s.expire},
		{"fitting the channels", time.Minute, 5 * time.Minute, account.FitLease, s.fit},
	}
	if s.Webhook != nil {
		jobs = append(jobs, periodicJob{"delivering webhooks", 250 * time.Millisecond, time.Second, time.Hour, s.deliver})
	}
	if s.Certificate != nil {
		jobs = append(jobs, periodicJob{"renewing the certificate", time.Second, time.Second, time.Minute, func(context.Context) error {
			s.Certificate.renew(s.Log)
			return nil
		}})
	}
	return jobs
}

// maintain runs the periodic jobs until ctx ends.
func (s *Server) maintain(ctx context.Context) {
	var wg sync.WaitGroup
	for _, job := range s.periodicJobs() {
		wg.Go(func() { s.repeat(ctx, job) })
	}
	wg.Wait()
}

func (s *Server) repeat(ctx context.Context, job periodicJob) {
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, job.deadline)
		err := job.do(limited)
		if cancel(); err == nil || ctx.Err() != nil {
			pause(ctx, job.period)
			continue
		}
		s.logError(job.doing, err)
		pause(ctx, job.retry)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (s *Server) sweep(ctx context.Context) error {
	ended, err := s.Engine.Sweep(store.WithActor(ctx, "expiry"))
	s.metrics.expired.Add(float64(ended))
	return err
}

func (s *Server) expire(ctx context.Context) error {
	erased, err := s.Engine.Expire(store.WithActor(ctx, "retention"))
	if s.metrics.erased.Add(float64(erased)); erased > 0 {
		s.Log.Info("erased accounts that had gone unused", "accounts", erased)
	}
	return err
}

func (s *Server) fit(ctx context.Context) error {
	report, err := admin.Of(s.Engine).Accounts.FitIfDue(ctx)
	for _, r := range report.Channels {
		if rate := r.InUse(); rate != nil {
			s.Log.Info("measured a channel", "channel", r.Channel, "accounts", r.Accounts, "eer", rate.EER, "adopted", r.Adopted)
		}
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

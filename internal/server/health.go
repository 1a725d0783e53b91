package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

const probeEvery, probeDeadline = 2 * time.Second, 3 * time.Second

type health struct {
	Status string `json:"status"`
}

// routeHealth adds the calls that take no key and are never shed.
func (b backendAPI) routeHealth() {
	well := &reply[health]{health{"ok"}}
	huma.Register(b.api, huma.Operation{OperationID: "health", Method: http.MethodGet, Path: "/healthz", Summary: "Check that the process answers"},
		func(context.Context, *struct{}) (*reply[health], error) { return well, nil })
	huma.Register(b.api, huma.Operation{OperationID: "ready", Method: http.MethodGet, Path: "/readyz", Summary: "Check that the service should be sent requests"},
		func(ctx context.Context, _ *struct{}) (*reply[health], error) {
			if b.draining.Load() || b.ready(ctx) != nil {
				return nil, huma.Error503ServiceUnavailable("the service is not ready")
			}
			return well, nil
		})
}

// ready tries the store. Callers share one try, however many they are, and do
// not wait for one that is stuck.
func (s *Server) ready(ctx context.Context) (err error) {
	tried := s.probes.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeDeadline)
		defer cancel()
		return nil, s.Engine.Ready(ctx)
	})
	select {
	case result := <-tried:
		err = result.Err
	case <-time.After(probeDeadline):
		err = fmt.Errorf("the store did not answer: %w", context.DeadlineExceeded)
	case <-ctx.Done():
		return ctx.Err()
	}
	if err != nil {
		s.metrics.ready.Set(0)
		return err
	}
	s.metrics.ready.Set(1)
	if s.down.Swap(false) {
		s.Log.Info("the store is available again")
	}
	return nil
}

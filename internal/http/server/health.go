package server

import (
	"context"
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

// ready tries the store, and notes what it finds.
func (s *Server) ready(ctx context.Context) error {
	// A caller that disconnects must not make the store seem unavailable.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeDeadline)
	defer cancel()
	if err := s.Engine.Ready(ctx); err != nil {
		s.metrics.ready.Set(0)
		return err
	}
	s.metrics.ready.Set(1)
	// Ready may still succeed just after an outage begins, so recovery also needs a time without errors.
	if s.outageLog.quietFor(probeEvery) && s.down.Swap(false) {
		s.Log.Info("the store is available again")
	}
	return nil
}

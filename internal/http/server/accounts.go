package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/timeline"
)

// AccountPath is the part of a request that names an account.
type AccountPath struct {
	Name string `path:"name" doc:"The account, percent-encoded."`
}

// A Sample is typing in the body of a request.
type Sample struct {
	Keys      Keys    `json:"keys" required:"false"`
	Touches   Touches `json:"touches,omitempty"`
	TimerStep float64 `json:"timer_step,omitempty" minimum:"0" doc:"The measured step of the timer, in milliseconds."`
}

func (s *Sample) keys() *Keys { return &s.Keys }

// Resolve checks what the schema cannot.
func (s *Sample) Resolve(huma.Context) []error {
	if err := timeline.CheckTouches(s.Touches, len(s.Keys)); err != nil {
		return []error{&huma.ErrorDetail{Location: "body", Message: err.Error()}}
	}
	return nil
}

// typing uses up the sample's keys.
func (s *Sample) typing() (t timeline.Timeline) {
	if s.Touches == nil {
		t, _ = timeline.Clean(s.Keys, nil)
	} else {
		t = timeline.NewTouched(s.Keys, s.Touches)
	}
	t.TimerStep = s.TimerStep
	return t
}

// withSample makes a handler of a call on a sample.
func withSample[Out any](s *Server, call func(context.Context, tactus.Sample) (Out, error)) func(context.Context, *sampleRequest) (*reply[Out], error) {
	return func(ctx context.Context, in *sampleRequest) (*reply[Out], error) {
		input, err := s.otherInput(in.Body.Keys, in.RawBody)
		if err != nil {
			return nil, err
		}
		return answer(call(ctx, tactus.Sample{Account: in.Name, Typing: in.Body.typing(), Input: input}))
	}
}

type (
	sampleRequest struct {
		AccountPath
		Body    Sample
		RawBody []byte
	}
	devicePath struct {
		AccountPath
		ID int `path:"id"`
	}
	identifyRequest struct {
		Sample
		Top int `json:"top,omitempty" doc:"How many candidates to return; 5 unless given."`
	}
)

const defaultTop = 5

// forSamples returns a copy of b whose calls wait in the queue that suits their size.
func (b backendAPI) forSamples() backendAPI {
	b.queue = func(r *http.Request) *queue {
		if r.ContentLength < 0 || r.ContentLength > largeSample {
			return b.queues.heavy
		}
		return b.queues.samples
	}
	return b
}

func (b backendAPI) routeAccounts() {
	e, heavy, samples := b.Engine, b.in(b.queues.heavy), b.forSamples()
	route(samples, "enroll", "POST /v1/accounts/{name}/enroll", http.StatusOK, "Add the owner's typing to an account", withSample(b.Server, e.EnrollScreened))
	route(samples, "verify", "POST /v1/accounts/{name}/verify", http.StatusOK, "Judge typing against an account", withSample(b.Server, e.VerifyScreened))
	route(b, "get-account", "GET /v1/accounts/{name}", http.StatusOK, "Get an account and its devices",
		func(ctx context.Context, in *AccountPath) (*reply[tactus.Account], error) {
			return answer(e.Account(ctx, in.Name))
		})
	route(heavy.needing(admin.Export), "export-account", "GET /v1/accounts/{name}/export", http.StatusOK, "Get an account with its stored timings",
		func(ctx context.Context, in *AccountPath) (*reply[tactus.Export], error) {
			return answer(e.Export(ctx, in.Name))
		})
	route(b.in(b.queues.erasures), "erase-account", "DELETE /v1/accounts/{name}", http.StatusNoContent, "Erase an account and its sessions",
		func(ctx context.Context, in *AccountPath) (*noContent, error) { return nil, e.Erase(ctx, in.Name) })
	route(b.in(b.queues.erasures), "remove-device", "DELETE /v1/accounts/{name}/devices/{id}", http.StatusNoContent, "Forget one of an account's devices",
		func(ctx context.Context, in *devicePath) (*noContent, error) {
			return nil, e.RemoveDevice(ctx, in.Name, in.ID)
		})
	route(b.in(b.queues.erasures), "remove-browser", "DELETE /v1/accounts/{name}/browsers/{id}", http.StatusNoContent, "Forget one of an account's browsers",
		func(ctx context.Context, in *devicePath) (*noContent, error) {
			account, err := e.Account(ctx, in.Name)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(account.Browsers, func(b tactus.Browser) bool { return b.ID == in.ID }) {
				return nil, huma.Error404NotFound("the account has no browser with that id")
			}
			return nil, e.RemoveDevice(ctx, in.Name, in.ID)
		})
	route(heavy, "identify", "POST /v1/identify", http.StatusOK, "Rank the accounts that typing may belong to",
		func(ctx context.Context, in *struct{ Body identifyRequest }) (*reply[tactus.Identification], error) {
			if in.Body.Keys == nil {
				return nil, errNoInput
			}
			return answer(e.IdentifyScreened(ctx, tactus.Sample{Typing: in.Body.typing()}, cmp.Or(in.Body.Top, defaultTop)))
		})
}

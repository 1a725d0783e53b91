package server

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
)

// SessionPath is the part of a request that names a session.
type SessionPath struct {
	ID string `path:"id"`
}

// FreshQuery is the part of a request that asks for recent evidence.
type FreshQuery struct {
	Seconds float64 `query:"fresh" minimum:"0" doc:"Allow only on evidence from the last so many seconds."`
	fresh   time.Duration
}

// Resolve turns fresh=0 into one nanosecond, since the engine takes zero for no limit.
func (q *FreshQuery) Resolve(ctx huma.Context) []error {
	if ctx.Query("fresh") != "" {
		q.fresh = freshFor(q.Seconds)
	}
	return nil
}

func freshFor(seconds float64) time.Duration {
	return max(time.Duration(min(seconds, math.MaxInt32)*float64(time.Second)), 1)
}

type (
	sessionRequest struct {
		Account string         `json:"account"`
		Trusted bool           `json:"trusted,omitempty" doc:"Whether the visitor has just proved to be the owner, so that their typing is learnt."`
		Proof   *string        `json:"proof,omitempty" nullable:"true" doc:"From Tactus.proof() on the sign-in page. One that is no good gives no evidence."`
		Context tactus.Context `json:"context,omitempty" doc:"Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512."`
	}
	confirmRequest struct {
		_     struct{}      `additionalProperties:"true"`
		Proof optionalProof `json:"proof,omitzero"`
	}
	verdictRequest struct {
		Verdict tactus.Verdict `json:"verdict"`
	}
	history struct {
		Windows []tactus.Window `json:"looks"`
	}
	stateReply = reply[tactus.SessionState]
)

func (b backendAPI) routeSessions() {
	e := b.Engine
	route(b, "start-session", "POST /v1/sessions", http.StatusCreated, "Start a session",
		func(ctx context.Context, in *struct{ Body sessionRequest }) (*reply[tactus.NewSession], error) {
			return answer(e.Start(ctx, tactus.Start{Account: in.Body.Account, Trusted: in.Body.Trusted, Proof: orEmpty(in.Body.Proof), Context: in.Body.Context}))
		})
	route(b.in(b.queues.heavy), "list-sessions", "GET /v1/sessions", http.StatusOK, "List live sessions, newest first",
		func(ctx context.Context, in *struct {
			Cursor string `query:"cursor" doc:"The next of the page before."`
			Limit  int    `query:"limit" default:"100"`
		}) (*reply[tactus.SessionPage], error) {
			return answer(e.Sessions(ctx, in.Cursor, in.Limit))
		})
	route(b, "check-session", "GET /v1/sessions/{id}", http.StatusOK, "Get a session's verdict and action",
		func(ctx context.Context, in *struct {
			SessionPath
			FreshQuery
		}) (*stateReply, error) {
			return answer(b.metrics.checked(e.CheckSession(ctx, in.ID, in.fresh)))
		})
	route(b, "check-request", "POST /v1/sessions/{id}/checks", http.StatusOK, "Check a request, at a level and with its proof", b.check)
	route(b, "session-history", "GET /v1/sessions/{id}/history", http.StatusOK, "Get a session's latest verdicts",
		func(ctx context.Context, in *SessionPath) (*reply[history], error) {
			_, windows, err := e.SessionHistory(ctx, in.ID)
			return answer(history{windows}, err)
		})
	route(b, "end-session", "DELETE /v1/sessions/{id}", http.StatusNoContent, "End a session",
		func(ctx context.Context, in *SessionPath) (*noContent, error) { return nil, e.EndSession(ctx, in.ID) })
	route(b, "confirm-session", "POST /v1/sessions/{id}/confirm", http.StatusOK, "Report that a second factor passed",
		func(ctx context.Context, in *struct {
			SessionPath
			Body *confirmRequest
		}) (*stateReply, error) {
			if in.Body == nil || in.Body.Proof.text == nil {
				return answer(e.ConfirmSession(ctx, in.ID))
			}
			return answer(e.ConfirmBrowser(ctx, in.ID, *in.Body.Proof.text))
		})
	route(b, "reject-session", "POST /v1/sessions/{id}/reject", http.StatusOK, "Report that a second factor failed",
		func(ctx context.Context, in *SessionPath) (*stateReply, error) {
			return answer(e.RejectSession(ctx, in.ID))
		})
	b.routeAuth()
	if e.Policy().TestMode {
		route(b, "force-verdict", "PUT /v1/sessions/{id}/verdict", http.StatusOK, "Force a session's verdict, in test mode",
			func(ctx context.Context, in *struct {
				SessionPath
				Body verdictRequest
			}) (*stateReply, error) {
				return answer(e.ForceVerdict(ctx, in.ID, in.Body.Verdict))
			})
	}
}

package server

import (
	"context"
	"errors"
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
		q.fresh = max(time.Duration(min(q.Seconds, math.MaxInt32)*float64(time.Second)), 1)
	}
	return nil
}

type (
	sessionRequest struct {
		Account string `json:"account"`
		Trusted bool   `json:"trusted,omitempty" doc:"Whether the visitor has just proved to be the owner, so that their typing is learnt."`
	}
	verdictRequest struct {
		Verdict tactus.Verdict `json:"verdict" enum:"match,uncertain,mismatch,insufficient,learning"`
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
			return answer(e.StartSession(ctx, in.Body.Account, in.Body.Trusted))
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
	route(b, "session-history", "GET /v1/sessions/{id}/history", http.StatusOK, "Get a session's latest verdicts",
		func(ctx context.Context, in *SessionPath) (*reply[history], error) {
			_, windows, err := e.SessionHistory(ctx, in.ID)
			return answer(history{windows}, err)
		})
	route(b, "end-session", "DELETE /v1/sessions/{id}", http.StatusNoContent, "End a session",
		func(ctx context.Context, in *SessionPath) (*noContent, error) { return nil, e.EndSession(ctx, in.ID) })
	route(b, "confirm-session", "POST /v1/sessions/{id}/confirm", http.StatusOK, "Report that a second factor passed",
		func(ctx context.Context, in *SessionPath) (*stateReply, error) {
			return answer(e.ConfirmSession(ctx, in.ID))
		})
	route(b, "reject-session", "POST /v1/sessions/{id}/reject", http.StatusOK, "Report that a second factor failed",
		func(ctx context.Context, in *SessionPath) (*stateReply, error) {
			return answer(e.RejectSession(ctx, in.ID))
		})
	route(b, "authorize", "GET /v1/auth", http.StatusNoContent, "Tell a proxy to allow (204), challenge (401) or deny (403)", b.authorize)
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

type authRequest struct {
	FreshQuery
	Cookie  string `header:"Cookie" doc:"The visitor's cookies, of which one holds the session's ID."`
	Account string `header:"X-Tactus-Account" doc:"The signed-in account, which must be the session's."`
}

func (b backendAPI) authorize(ctx context.Context, in *authRequest) (*noContent, error) {
	// Unlike http.ParseCookie, a request skips the site's malformed cookies.
	var id string
	if cookie, err := (&http.Request{Header: http.Header{"Cookie": {in.Cookie}}}).Cookie(b.Cookie); err == nil {
		id = cookie.Value
	}
	state, err := b.metrics.checked(b.Engine.Authorize(ctx, id, in.Account, in.fresh))
	unknown := errors.Is(err, tactus.ErrNoSession)
	switch {
	case unknown && !b.Engine.Policy().Observe:
		return nil, huma.Error401Unauthorized("challenge: the cookie " + b.Cookie + " names no live session of the account in X-Tactus-Account")
	case unknown, err == nil && state.Action == tactus.Allow:
		return nil, nil
	case err != nil:
		return nil, err
	case state.Action == tactus.Deny:
		return nil, huma.Error403Forbidden("deny")
	}
	return nil, huma.Error401Unauthorized("challenge: ask for a second factor, and then confirm the session")
}

package server

import (
	"context"
	"net/http"
	"time"

	"github.com/tactus-auth/tactus"
)

type historyRequest struct {
	Account  string             `query:"account"`
	Session  string             `query:"session" doc:"A session's ID."`
	Since    time.Time          `query:"since" doc:"Only events from this time on."`
	Until    time.Time          `query:"until" doc:"Only events before this time."`
	Types    []tactus.EventType `query:"type"`
	Verdicts []tactus.Verdict   `query:"verdict"`
	Actions  []tactus.Action    `query:"action" doc:"As recommended."`
	Order    string             `query:"order" enum:"oldest,newest" default:"oldest" doc:"Which come first."`
	Cursor   string             `query:"cursor" doc:"The next of the page before, or an event's cursor."`
	Limit    int                `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (b backendAPI) routeHistory() {
	route(b.in(b.queues.heavy), "list-history", "GET /v1/history", http.StatusOK, "Page through what has happened in sessions",
		func(ctx context.Context, in *historyRequest) (*reply[tactus.HistoryPage], error) {
			return answer(b.Engine.History(ctx, tactus.HistoryQuery{
				Account: in.Account, Session: in.Session, Since: in.Since, Until: in.Until,
				Types: in.Types, Verdicts: in.Verdicts, Actions: in.Actions,
				Latest: in.Order == "newest", Cursor: in.Cursor, Limit: in.Limit,
			}))
		})
}

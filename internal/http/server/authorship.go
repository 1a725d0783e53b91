package server

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

// searchWait is shorter than the timeouts of most clients and proxies. Tests change it.
var searchWait = 20 * time.Second

type essay struct {
	Sample
	Pastes []essayPaste `json:"pastes,omitempty" doc:"Text that arrived without typing."`
}

type essayPaste struct {
	Time       float64 `json:"time_ms" doc:"By the clock of the keys."`
	Characters int     `json:"characters" minimum:"1"`
}

type essayRequest struct {
	AccountPath
	Body essay
}

type duplicatesReply struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       *tactus.Duplicates
}

func (b backendAPI) routeAuthorship() {
	route(b.needing(admin.Accounts).forSamples(), "authorship", "POST /v1/accounts/{name}/authorship", http.StatusOK,
		"Find which stretches of some typing the owner typed", b.authorship)
	route(b.needing(admin.History).in(b.queues.heavy), "session-authorship", "GET /v1/sessions/{id}/authorship", http.StatusOK,
		"Find which stretches of a session, live or ended, the owner typed",
		func(ctx context.Context, in *SessionPath) (*reply[tactus.Authorship], error) {
			return answer(b.Engine.SessionAuthorship(ctx, in.ID))
		})
	route(b.needing(admin.Export).in(b.queues.searches), "find-duplicates", "GET /v1/duplicates", http.StatusOK,
		"List the pairs of accounts that are probably one person", b.duplicates)
	b.api.OpenAPI().Paths["/v1/duplicates"].Get.Responses["202"] = &huma.Response{Description: "The search goes on. Ask again after Retry-After."}
}

func (b backendAPI) authorship(ctx context.Context, in *essayRequest) (*reply[tactus.Authorship], error) {
	if in.Body.Keys == nil {
		return nil, errNoInput
	}
	sample := tactus.Sample{Account: in.Name, Typing: in.Body.typing()}
	for _, p := range in.Body.Pastes {
		sample.Pastes = append(sample.Pastes, sample.Typing.PasteAt(p.Time, p.Characters))
	}
	return answer(b.Engine.Authorship(ctx, sample))
}

func (b backendAPI) duplicates(ctx context.Context, _ *struct{}) (*duplicatesReply, error) {
	waiting, cancel := context.WithTimeout(ctx, searchWait)
	defer cancel()
	found, err := b.Engine.Duplicates(waiting)
	if err != nil && waiting.Err() != nil {
		return &duplicatesReply{Status: http.StatusAccepted, RetryAfter: "1"}, nil
	}
	return &duplicatesReply{Status: http.StatusOK, Body: &found}, err
}

package server

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

// searchWait is shorter than the timeouts of most clients and proxies.
const searchWait = 20 * time.Second

type duplicatesReply struct {
	Status     int
	RetryAfter string `header:"Retry-After"`
	Body       *tactus.Duplicates
}

func (b backendAPI) routeAuthorship() {
	route(b.needing(admin.Accounts).forSamples(), "authorship", "POST /v1/accounts/{name}/authorship", http.StatusOK,
		"Find which stretches of some typing the owner typed", withSample(b.Server, b.Engine.Authorship))
	route(b.needing(admin.Export).in(b.queues.searches), "find-duplicates", "GET /v1/duplicates", http.StatusOK,
		"List the pairs of accounts that are probably one person", b.duplicates)
	b.api.OpenAPI().Paths["/v1/duplicates"].Get.Responses["202"] = &huma.Response{Description: "The search goes on. Ask again after Retry-After."}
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

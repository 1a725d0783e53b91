package server

import (
	"maps"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/internal/http/webhook"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// routeDescription serves the API's description, also in the version that older tools read.
func (s *Server) routeDescription(api *huma.OpenAPI) {
	older := *api
	older.Webhooks, older.Extensions = nil, map[string]any{"x-webhooks": api.Webhooks} // OpenAPI 3.0 has no field for them.
	for _, file := range []struct {
		name, mediaType string
		encode          func() ([]byte, error)
	}{
		{"openapi.json", "application/openapi+json", api.MarshalJSON}, {"openapi-3.0.json", "application/openapi+json", older.Downgrade},
		{"openapi.yaml", "application/openapi+yaml", api.YAML}, {"openapi-3.0.yaml", "application/openapi+yaml", older.DowngradeYAML},
	} {
		content := sync.OnceValue(func() []byte { return must.Get(file.encode()) })
		s.mux.HandleFunc("GET /"+file.name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", file.mediaType)
			_, _ = w.Write(content()) // the client has gone
		})
	}
}

func describeWebhook(api *huma.OpenAPI) {
	header := func(name, meaning string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Required: true, Description: meaning, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	api.Webhooks = map[string]*huma.PathItem{webhook.VerdictChanged: {Post: &huma.Operation{
		OperationID: "verdict-changed", Summary: "A session's verdict has changed, or with --webhook-events, it was checked or rejected",
		Description: "Posted to --webhook-url, as https://www.standardwebhooks.com describes.",
		Parameters: []*huma.Param{
			header("webhook-id", "The same in every attempt at one event."),
			header("webhook-timestamp", "When this attempt was made, in Unix seconds."),
			header("webhook-signature", "A signature for each secret, with spaces between them."),
		},
		RequestBody: &huma.RequestBody{Required: true, Content: content(api, reflect.TypeFor[webhook.Event](), "application/json")},
		Responses: map[string]*huma.Response{
			"2XX":     {Description: "The event is delivered."},
			"410":     {Description: "Nothing more is sent until the server restarts."},
			"default": {Description: "The event is sent again, and no sooner than any Retry-After says."},
		},
	}}}
}

// describeRefusals adds the problems that whole families of calls share.
func describeRefusals(api *huma.OpenAPI) {
	problem := func(meaning string) *huma.Response {
		return &huma.Response{Description: meaning, Content: content(api, reflect.TypeFor[huma.ErrorModel](), "application/problem+json")}
	}
	unavailable := problem("The service is past its capacity, or its store is unavailable. With the type " + overloaded + ", the request was not begun.")
	unavailable.Headers = map[string]*huma.Param{"Retry-After": {Description: "Seconds to wait before trying again.", Schema: &huma.Schema{Type: huma.TypeInteger}}}
	for path, item := range api.Paths {
		for _, operation := range []*huma.Operation{item.Get, item.Post, item.Put, item.Delete} {
			if operation == nil || path == "/healthz" {
				continue
			}
			operation.Responses["503"] = unavailable
			if operation.Security != nil {
				operation.Responses["401"] = problem("The key is missing, wrong or revoked.")
				operation.Responses["403"] = problem("The key lacks this call's scope.")
			}
			if strings.Contains(path, "{") && operation.OperationID != "enroll" {
				operation.Responses["404"] = problem("There is no such account, device or session.")
			}
		}
	}
	for _, path := range []string{"/v1/auth", "/v1/auth/{level}"} {
		auth := api.Paths[path].Get.Responses
		auth["401"], auth["403"] = problem("Challenge the visitor; or the key is wrong."), problem("Deny the visitor; or the key lacks the scope.")
		delete(auth, "404")
	}
	api.Paths["/v1/accounts/{name}/enroll"].Post.Responses["422"] = &huma.Response{
		Description: "The sample is malformed or, with reasons, forged.", Content: content(api, reflect.TypeFor[forgeryProblem](), "application/problem+json"),
	}
}

func content(api *huma.OpenAPI, of reflect.Type, mediaTypes ...string) map[string]*huma.MediaType {
	types := map[string]*huma.MediaType{}
	for _, mediaType := range mediaTypes {
		types[mediaType] = &huma.MediaType{Schema: api.Components.Schemas.Schema(of, true, "")}
	}
	return types
}

// describePageCalls adds addEvents and addPresses to the API's description.
func describePageCalls(api *huma.OpenAPI) {
	describePageCall[events](api, "events", "Add a batch of keystrokes, from the page", map[int]string{
		http.StatusConflict:        "The stream and seq were used for other keystrokes or touches.",
		http.StatusGone:            "The session can take no more.",
		http.StatusTooManyRequests: "Send the batch again after Retry-After.",
	})
	describePageCall[presses](api, "presses", "Add a shuffled batch of presses with their keys, from the page, for training", map[int]string{
		http.StatusNotFound: "The service was not started with --collect-presses.",
	})
}

func describePageCall[Body any](api *huma.OpenAPI, name, summary string, refusals map[int]string) {
	maps.Copy(refusals, map[int]string{
		http.StatusBadRequest:            "The body is not JSON.",
		http.StatusUnauthorized:          "The token is wrong, or its session is over.",
		http.StatusForbidden:             "The page's origin is not allowed.",
		http.StatusRequestEntityTooLarge: "The batch is too large.",
		http.StatusUnprocessableEntity:   "A field is missing or wrong.",
	})
	responses := map[string]*huma.Response{"204": {Description: "The batch is stored, or was before."}}
	for status, meaning := range refusals {
		responses[strconv.Itoa(status)] = &huma.Response{Description: meaning, Content: content(api, reflect.TypeFor[huma.ErrorModel](), "application/problem+json")}
	}
	api.AddOperation(&huma.Operation{
		OperationID: "add-" + name, Method: http.MethodPost, Path: "/v1/" + name, Summary: summary,
		RequestBody: &huma.RequestBody{Required: true, Content: content(api, reflect.TypeFor[Body](), "application/json", "text/plain")},
		Responses:   responses,
	})
}

package server

import (
	"maps"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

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

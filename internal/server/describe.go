package server

import (
	"maps"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// describeUnavailable adds the 503 to every call but the one that has none.
func describeUnavailable(api *huma.OpenAPI) {
	unavailable := &huma.Response{
		Description: "The service is past its capacity, or its store is unavailable. With the type " + overloaded + ", the request was not begun.",
		Headers:     map[string]*huma.Param{"Retry-After": {Description: "Seconds to wait before trying again.", Schema: &huma.Schema{Type: huma.TypeInteger}}},
		Content:     map[string]*huma.MediaType{"application/problem+json": {Schema: api.Components.Schemas.Schema(reflect.TypeFor[huma.ErrorModel](), true, "")}},
	}
	for path, item := range api.Paths {
		for _, operation := range []*huma.Operation{item.Get, item.Post, item.Put, item.Delete} {
			if operation != nil && path != "/healthz" {
				operation.Responses[strconv.Itoa(http.StatusServiceUnavailable)] = unavailable
			}
		}
	}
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
	content := func(of reflect.Type, mediaTypes ...string) map[string]*huma.MediaType {
		types := map[string]*huma.MediaType{}
		for _, mediaType := range mediaTypes {
			types[mediaType] = &huma.MediaType{Schema: api.Components.Schemas.Schema(of, true, "")}
		}
		return types
	}
	maps.Copy(refusals, map[int]string{
		http.StatusBadRequest:            "The body is not JSON.",
		http.StatusUnauthorized:          "The token is wrong, or its session is over.",
		http.StatusForbidden:             "The page's origin is not allowed.",
		http.StatusRequestEntityTooLarge: "The batch is too large.",
		http.StatusUnprocessableEntity:   "A field is missing or wrong.",
	})
	responses := map[string]*huma.Response{"204": {Description: "The batch is stored, or was before."}}
	for status, meaning := range refusals {
		responses[strconv.Itoa(status)] = &huma.Response{Description: meaning, Content: content(reflect.TypeFor[huma.ErrorModel](), "application/problem+json")}
	}
	api.AddOperation(&huma.Operation{
		OperationID: "add-" + name, Method: http.MethodPost, Path: "/v1/" + name, Summary: summary,
		RequestBody: &huma.RequestBody{Required: true, Content: content(reflect.TypeFor[Body](), "application/json", "text/plain")},
		Responses:   responses,
	})
}

package server

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/webhook"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A description is /openapi.json, read back as a client would.
type description struct {
	Paths, Webhooks map[string]map[string]struct {
		RequestBody payload
		Responses   map[string]payload
	}
	Components struct{ Schemas map[string]*huma.Schema }
}

type payload struct {
	Content map[string]struct{ Schema *huma.Schema }
}

func (s *service) description() (d description) {
	text, _ := s.want(200, "GET /openapi.json", "")
	must.Succeed(s.t, json.Unmarshal([]byte(text), &d))
	return d
}

func (d description) check(t *testing.T, what string, p payload, text []byte) {
	t.Helper()
	registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	maps.Copy(registry.Map(), d.Components.Schemas)
	var value any
	if must.Succeed(t, json.Unmarshal(text, &value)); len(p.Content) == 0 {
		t.Errorf("%s is not described", what)
	}
	for mediaType, content := range p.Content {
		var result huma.ValidateResult
		huma.Validate(registry, content.Schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer, value, &result)
		if len(result.Errors) > 0 || hasNullList(value) {
			t.Errorf("%s, as %s: %.300v in %.300s", what, mediaType, result.Errors, text)
		}
	}
}

// hasNullList looks for the nulls that the validator lets pass in an optional field.
func hasNullList(value any) bool {
	object, _ := value.(map[string]any)
	for name, field := range object {
		if field == nil && name != "last_evidence_at" && name != "proof" || hasNullList(field) {
			return true
		}
	}
	list, _ := value.([]any)
	return slices.ContainsFunc(list, hasNullList)
}

func TestEveryBodyIsAsDescribed(t *testing.T) {
	s := &site{service: newService(t, tactus.Policy{TestMode: true, Notify: true})}
	s.now, s.server.CollectPresses = s.server.Engine.Now(), true
	d, b := s.description(), s.browser()
	session, exercised := b.signIn(true), map[string]bool{}
	exchange := func(status int, route string, body any) {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		operation, sent := d.Paths[path][strings.ToLower(method)], ""
		if body != nil {
			sent = string(must.Have(json.Marshal(body))(t))
			d.check(t, "the request "+route, operation.RequestBody, []byte(sent))
		}
		if answer, _ := s.want(status, strings.NewReplacer("{id}", session.ID, "{name}", "ann").Replace(route), sent, withKey...); answer != "" {
			d.check(t, "the answer to "+route, operation.Responses[strconv.Itoa(status)], []byte(answer))
		}
		exercised[route] = true
	}
	sample := func(day int) object {
		steps := slices.Repeat([][3]int{{8 + day, 3, 0}, {9, 4, 1}}, 5)
		return object{"keys": simulated(day, 300), "pointer": steps, "entries": []object{{"field": "email", "keys": simulated(day+10, 12)}}}
	}
	keys, touches := tapped(0, 0, 60)
	batch, press := b.batch(session), object{"key": "a", "x": 0, "y": 0, "hold_ms": 80}
	maps.Copy(batch, sample(1))

	exchange(200, "GET /v1/accounts/{name}/export", nil)
	exchange(200, "POST /v1/identify", object{"keys": simulated(4, 100), "top": 2})
	exchange(200, "POST /v1/accounts/{name}/enroll", sample(0))
	exchange(422, "POST /v1/accounts/{name}/enroll", sample(0))
	exchange(200, "POST /v1/accounts/{name}/enroll", object{"keys": keys, "touches": touches})
	exchange(200, "POST /v1/accounts/{name}/verify", sample(2))
	exchange(200, "POST /v1/accounts/{name}/verify", object{"keys": []int{}})
	exchange(200, "POST /v1/identify", object{"keys": simulated(3, 100)})
	exchange(200, "POST /v1/accounts/{name}/authorship", object{"keys": simulated(5, 300)})
	exchange(200, "GET /v1/duplicates", nil)
	exchange(200, "GET /v1/sessions/{id}/history", nil)
	exchange(204, "POST /v1/events", batch)
	exchange(204, "POST /v1/presses", object{"token": session.Token, "presses": slices.Repeat([]object{press}, 200)})
	exchange(201, "POST /v1/sessions", object{"account": "ann", "proof": nil, "context": object{"address": "here"}})
	exchange(200, "POST /v1/sessions/{id}/checks", object{"level": "high", "proof": batch["proof"], "label": "transfer"})
	exchange(200, "POST /v1/sessions/{id}/checks", object{"proof": nil})
	exchange(200, "POST /v1/sessions/{id}/confirm", object{"proof": b.proof(session)})
	exchange(200, "PUT /v1/sessions/{id}/verdict", object{"verdict": "uncertain"})
	for _, path := range []string{"/v1/sessions", "/v1/sessions/{id}", "/v1/sessions/{id}/history", "/v1/sessions/{id}/authorship", "/v1/history", "/v1/accounts/{name}", "/healthz", "/readyz"} {
		exchange(200, "GET "+path, nil)
	}
	export, _ := s.want(200, "GET /v1/accounts/ann/export", "", withKey...)
	export = strings.NewReplacer(`,"pressure":null`, "", `,"size":null`, "", `,"drift_x":null`, "", `,"drift_y":null`, "").Replace(export)
	d.check(t, "a full export", d.Paths["/v1/accounts/{name}/export"]["get"].Responses["200"], []byte(export))
	exchange(200, "POST /v1/sessions/{id}/reject", nil)
	for path, operations := range d.Paths {
		for method, operation := range operations {
			if route := strings.ToUpper(method) + " " + path; operation.Responses["200"].Content != nil && !exercised[route] {
				t.Errorf("%s is not tried", route)
			}
		}
	}

	events := make(chan []byte, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { events <- must.Get(io.ReadAll(r.Body)) }))
	defer receiver.Close()
	sender := must.Have(webhook.New(receiver.URL, strings.Repeat("A", 32)))(t)
	if must.Succeed(t, sender.Deliver(t.Context(), s.server.Engine, func(webhook.Outcome, error) {})); len(events) == 0 {
		t.Error("no webhook came")
	}
	for range len(events) {
		d.check(t, "a webhook", d.Webhooks[webhook.VerdictChanged]["post"].RequestBody, <-events)
	}
}

func TestNoSchemaIsVague(t *testing.T) {
	var look func(path string, s *huma.Schema)
	look = func(path string, s *huma.Schema) {
		if s.Type == "" && s.Ref == "" && s.AnyOf == nil || s.Type == huma.TypeArray && s.Nullable {
			t.Errorf("%s can be anything, or is a list that can be null", path)
		}
		if s.Items != nil {
			look(path+"[]", s.Items)
		}
		for name, property := range s.Properties {
			look(path+"."+name, property)
		}
	}
	d := newService(t, tactus.Policy{}).description()
	for name, schema := range d.Components.Schemas {
		look(name, schema)
	}
	for path, operations := range d.Paths {
		for _, operation := range operations {
			for mediaType, content := range operation.RequestBody.Content {
				if content.Schema.Ref == "" {
					t.Errorf("%s takes any %s", path, mediaType)
				}
			}
		}
	}
}

func TestEnumsHaveEveryConstantOfTheirType(t *testing.T) {
	constants := map[string][]any{}
	for _, path := range must.Have(filepath.Glob("../../../*.go"))(t) {
		for node := range ast.Preorder(must.Have(parser.ParseFile(token.NewFileSet(), path, nil, 0))(t)) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				kind, _ := spec.Type.(*ast.Ident)
				if text, ok := spec.Values[0].(*ast.BasicLit); ok && kind != nil {
					constants[kind.Name] = append(constants[kind.Name], strings.Trim(text.Value, `"`))
				}
			}
		}
	}
	schemas := newService(t, tactus.Policy{}).description().Components.Schemas
	for _, name := range []string{"Verdict", "Reason", "Action", "Level"} {
		if got := schemas[name].Enum; len(got) != len(constants[name]) || slices.ContainsFunc(constants[name], func(c any) bool { return !slices.Contains(got, c) }) {
			t.Errorf("%s has %v, want %v", name, got, constants[name])
		}
	}
}

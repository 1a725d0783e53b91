package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

// maxBodyBytes is enough for about 100,000 keystrokes in one sample.
const maxBodyBytes = 4 << 20

// A backendAPI holds the calls that need a key.
type backendAPI struct {
	*Server
	api huma.API

	// These are of the calls being added. No key has the empty scope.
	queue func(*http.Request) *queue
	scope admin.Scope
}

// needing returns a copy of b whose calls need a key with a scope.
func (b backendAPI) needing(scope admin.Scope) backendAPI {
	b.scope = scope
	return b
}

// in returns a copy of b whose calls wait in q.
func (b backendAPI) in(q *queue) backendAPI {
	b.queue = func(*http.Request) *queue { return q }
	return b
}

func (s *Server) routeAPI() {
	cfg := huma.DefaultConfig("Tactus", "1")
	cfg.Info.Description = "Tells whether the person typing is an account's owner, from when keys go down and up."
	cfg.DocsPath, cfg.SchemasPath, cfg.CreateHooks = "", "", nil // the docs page would load outside scripts
	cfg.OpenAPIPath = ""                                         // routeDescription serves it
	jsonFormat := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: s.unmarshal}
	cfg.Formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
	cfg.Transformers = []huma.Transformer{withoutValues}
	cfg.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	defineEnums(cfg.Components.Schemas)
	b := backendAPI{Server: s, api: humago.New(s.mux, cfg)}.in(s.queues.checks)
	b.needing(admin.Sessions).routeSessions()
	b.needing(admin.Accounts).routeAccounts()
	b.routeAuthorship()
	b.needing(admin.History).routeHistory()
	b.routeHealth()
	describePageCalls(b.api.OpenAPI())
	describeRefusals(b.api.OpenAPI())
	describeWebhook(b.api.OpenAPI())
	refineSchemas(cfg.Components.Schemas, admin.Of(s.Engine).Accounts.Channels)
	s.routeDescription(b.api.OpenAPI())
}

// A reply is an answer that is only a JSON body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

// noContent is an answer with no body.
type noContent struct{}

// route adds a call, whose pattern is a method and a path.
func route[In, Out any](b backendAPI, id, pattern string, status int, summary string, handle func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	huma.Register(b.api, huma.Operation{
		OperationID: id, Method: method, Path: path, DefaultStatus: status, Summary: summary,
		MaxBodyBytes: maxBodyBytes, BodyReadTimeout: -1, // admit has read the body
		Security: []map[string][]string{{"key": {string(b.scope)}}},
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			r, w := humago.Unwrap(ctx)
			actor, ok := b.authenticate(w, r, b.scope)
			if !ok {
				return
			}
			// A proxy may give /v1/auth the visitor's query.
			if err := checkQuery(ctx.Operation(), r); err != nil && path != "/v1/auth" {
				b.WriteError(w, err)
				return
			}
			r.Header.Set("Content-Type", "application/json") // whatever curl -d says
			b.admit(b.queue(r), maxBodyBytes, w, r, func(w http.ResponseWriter, r *http.Request) {
				next(humago.NewContext(ctx.Operation(), r.WithContext(store.WithActor(r.Context(), actor)), w))
			})
		}},
	}, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, b.problem(err)
		}
		return out, nil
	})
}

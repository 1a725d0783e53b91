package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

const (
	accountHeader   = "X-Tactus-Account"
	challengeHeader = "X-Tactus-Challenge"
	labelHeader     = "X-Tactus-Label"
	proofHeader     = "X-Tactus-Proof"
	proofCookie     = "tactus_proof" // for a request that cannot have a header, such as a form's
)

// routeAuth adds the calls that a proxy makes before it lets a request through.
func (b backendAPI) routeAuth() {
	route(b, "authorize", "GET /v1/auth", http.StatusNoContent, "Tell a proxy to allow (204), challenge (401) or deny (403) a whole session",
		func(ctx context.Context, in *authRequest) (*noContent, error) {
			return nil, b.authorize(ctx, in.request, tactus.Check{Fresh: in.fresh})
		})

	// The level is in the path because some proxies pass on the visitor's query. Envoy
	// also keeps the visitor's method and appends their path, which huma cannot route.
	b.mux.HandleFunc("GET /v1/auth/{level}", b.authorizeRequest)
	b.mux.HandleFunc("/v1/auth/{level}/", b.authorizeRequest)
	describeAuthorizeRequest(b.api.OpenAPI())
}

type authRequest struct {
	FreshQuery
	Account string `header:"X-Tactus-Account" doc:"The signed-in account, which must be the session's."`
	Label   string `header:"X-Tactus-Label" doc:"The site's name for the request, for the history."`
	request *http.Request
}

// Resolve keeps the request, since huma would give only the first of its Cookie headers.
func (in *authRequest) Resolve(ctx huma.Context) []error {
	in.request, _ = humago.Unwrap(ctx)
	return in.FreshQuery.Resolve(ctx)
}

func (s *Server) authorizeRequest(w http.ResponseWriter, r *http.Request) {
	if _, ok := s.authenticate(w, r, admin.Sessions); !ok {
		return
	}
	check := tactus.Check{Level: tactus.Level(r.PathValue("level")), Proof: new(cmp.Or(r.Header.Get(proofHeader), CookieValue(r, proofCookie)))}

	// The rest of the URL and the body are the visitor's, and need not be valid text.
	headers := r.Clone(r.Context())
	headers.URL, headers.ContentLength = &url.URL{}, 0
	s.admit(s.queues.checks, 0, w, headers, func(w http.ResponseWriter, admitted *http.Request) {
		err := s.authorize(admitted.Context(), r, check)
		switch problem, ok := errors.AsType[huma.StatusError](err); {
		case ok && problem.GetStatus() == http.StatusUnauthorized && r.Header.Get(challengeHeader) != "":
			// After a 307 the browser sends its form again, so nothing that was typed is lost.
			w.Header().Set("Location", r.Header.Get(challengeHeader)+visitorsURI(r))
			w.WriteHeader(http.StatusTemporaryRedirect)
		case err != nil:
			s.WriteError(w, err)
		default:
			w.WriteHeader(http.StatusOK) // Envoy takes 204 for a refusal.
		}
	})
}

// visitorsURI returns the path and query of the request that a proxy is asking about.
func visitorsURI(r *http.Request) string {
	if appended, ok := strings.CutPrefix(r.URL.RequestURI(), "/v1/auth/"+r.PathValue("level")+"/"); ok {
		return "/" + appended
	}
	return r.Header.Get("X-Forwarded-Uri")
}

// authorize returns nil if the session in a request's cookie is allowed.
func (s *Server) authorize(ctx context.Context, r *http.Request, check tactus.Check) error {
	check.Account, check.Label = new(r.Header.Get(accountHeader)), r.Header.Get(labelHeader)
	state, err := s.metrics.checked(s.Engine.Check(ctx, CookieValue(r, s.Cookie), check))
	unknown := errors.Is(err, tactus.ErrNoSession)
	switch {
	case unknown && !s.Engine.Policy().Observe:
		return huma.Error401Unauthorized("challenge: the cookie " + s.Cookie + " names no live session of the account in " + accountHeader)
	case unknown, err == nil && state.Action == tactus.Allow:
		return nil
	case err != nil:
		return err
	case state.Action == tactus.Deny:
		return huma.Error403Forbidden("deny")
	}
	return huma.Error401Unauthorized("challenge: ask for a second factor, and then confirm the session")
}

// CookieValue returns that of a request's cookie, or the empty string if it has none.
func CookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func describeAuthorizeRequest(api *huma.OpenAPI) {
	header := func(name, meaning string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Description: meaning, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	api.AddOperation(&huma.Operation{
		OperationID: "authorize-request", Method: http.MethodGet, Path: "/v1/auth/{level}",
		Summary:     "Tell a proxy to allow (200), challenge (401 or 307) or deny (403) one request",
		Description: "The session's ID is in a cookie. The query is ignored. With the visitor's path appended, any method is accepted.",
		Security:    []map[string][]string{{"key": {string(admin.Sessions)}}},
		Parameters: []*huma.Param{
			{Name: "level", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{tactus.Low, tactus.Normal, tactus.High}}},
			header(accountHeader, "The signed-in account, which must be the session's."),
			header(proofHeader, "The request's proof, unless it is in the cookie "+proofCookie+"."),
			header(labelHeader, "The site's name for the request, for the history."),
			header(challengeHeader, "A path such as /challenge. A challenge then redirects to it, followed by the appended path or X-Forwarded-Uri."),
		},
		Responses: map[string]*huma.Response{
			"200": {Description: "Allow the request."},
			"307": {Description: "Challenge the visitor, at the path in Location."},
		},
	})
}

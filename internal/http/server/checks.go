package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
)

// siteContext is a few short strings of the site's own. They are not kept.
type siteContext map[string]string

type checkRequest struct {
	Level   tactus.Level  `json:"level,omitempty" enum:"low,normal,high"`
	Proof   optionalProof `json:"proof,omitempty"`
	Fresh   *float64      `json:"fresh,omitempty" minimum:"0" doc:"Allow only on evidence from the last so many seconds."`
	Label   string        `json:"label,omitempty" maxLength:"256" doc:"The site's name for the request, such as transfer. It is not kept."`
	Context siteContext   `json:"context,omitempty"`
}

// An optionalProof tells null, which a page gives when it cannot make a proof, from
// a check that comes without one.
type optionalProof struct{ text *string }

func (p *optionalProof) UnmarshalJSON(data []byte) error {
	p.text = new(string)
	return json.Unmarshal(data, p.text)
}

func (optionalProof) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Description: "From Tactus.proof(). Null, empty, used or stale, it is challenged."}
}

func orEmpty(text *string) string { return *cmp.Or(text, new("")) }

func (b backendAPI) check(ctx context.Context, in *struct {
	SessionPath
	FreshQuery
	Body *checkRequest
}) (*stateReply, error) {
	body := cmp.Or(in.Body, &checkRequest{})
	check := tactus.Check{Level: body.Level, Fresh: in.fresh, Proof: body.Proof.text}
	if body.Fresh != nil {
		check.Fresh = freshFor(*body.Fresh)
	}
	return answer(b.metrics.checked(b.Engine.Check(ctx, in.ID, check)))
}

// proofCookie carries the proof of a request that cannot have a header, such as a form's.
const proofCookie = "tactus_proof"

type authRequest struct {
	FreshQuery
	Cookie  string       `header:"Cookie" doc:"The visitor's cookies, of which one holds the session's ID."`
	Account string       `header:"X-Tactus-Account" doc:"The signed-in account, which must be the session's."`
	Level   tactus.Level `query:"level" enum:"low,normal,high" doc:"With a level, the request needs a proof."`
	Proof   string       `header:"X-Tactus-Proof" doc:"The request's proof, unless it is in the cookie tactus_proof."`
}

func (b backendAPI) authorize(ctx context.Context, in *authRequest) (*noContent, error) {
	cookie := func(name string) string {
		// Unlike http.ParseCookie, a request skips the site's malformed cookies.
		found, _ := (&http.Request{Header: http.Header{"Cookie": {in.Cookie}}}).Cookie(name)
		return cmp.Or(found, &http.Cookie{}).Value
	}
	check := tactus.Check{Level: in.Level, Fresh: in.fresh, Account: &in.Account}
	if in.Level != "" {
		check.Proof = new(cmp.Or(in.Proof, cookie(proofCookie)))
	}
	state, err := b.metrics.checked(b.Engine.Check(ctx, cookie(b.Cookie), check))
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

package server

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
)

type checkRequest struct {
	Level   tactus.Level   `json:"level,omitempty"`
	Proof   optionalProof  `json:"proof,omitzero"`
	Fresh   *float64       `json:"fresh,omitempty" minimum:"0" doc:"Allow only on evidence from the last so many seconds."`
	Label   string         `json:"label,omitempty" maxLength:"256" doc:"The site's name for the request, such as transfer. The history keeps it."`
	Context tactus.Context `json:"context,omitempty" doc:"Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512."`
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
	check := tactus.Check{Level: body.Level, Fresh: in.fresh, Proof: body.Proof.text, Label: body.Label, Context: body.Context}
	if body.Fresh != nil {
		check.Fresh = freshFor(*body.Fresh)
	}
	return answer(b.metrics.checked(b.Engine.Check(ctx, in.ID, check)))
}

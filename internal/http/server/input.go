package server

import (
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
)

// Every channel but typing and touch has a field of its own name in a batch or a
// sample, which the server passes on unread.

var errNoInput = huma.Error422UnprocessableEntity("keys is missing")

// otherInput returns those fields of a body that is a valid object. It must have some if it has no keys.
func (s *Server) otherInput(keys Keys, body []byte) (tactus.Input, error) {
	input := tactus.Input{}
	for name, value := range jsonlist.Fields(body) {
		if slices.Contains(s.inputNames, name) {
			input[name] = value
		}
	}
	if keys == nil && len(input) == 0 {
		return nil, errNoInput
	}
	return input, nil
}

package server

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
)

// Every channel but typing and touch has a field of its own name in a batch or a
// sample, which the server passes on unread.

var errNoInput = huma.Error422UnprocessableEntity("keys is missing")

// otherInput returns those fields of a body, which must have some if it has no keys.
func (s *Server) otherInput(keys Keys, body []byte) (input tactus.Input, err error) {
	if names := s.Engine.InputNames(); len(names) > 0 {
		err = decodePageBody(body, &input)
		maps.DeleteFunc(input, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
	}
	if err == nil && keys == nil && len(input) == 0 {
		err = errNoInput
	}
	return input, err
}

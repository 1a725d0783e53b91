package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
)

// checkQuery refuses what would otherwise be ignored, while its sender took it to have
// narrowed the answer.
func checkQuery(operation *huma.Operation, r *http.Request) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return huma.Error422UnprocessableEntity("the query is not percent-encoded pairs of name=value, with & between them")
	}
	var known []string
	for _, p := range operation.Parameters {
		if p.In == "query" {
			known = append(known, p.Name)
		}
	}
	for name, values := range query {
		switch {
		case !slices.Contains(known, name):
			return huma.Error422UnprocessableEntity(fmt.Sprintf("the query has the unknown parameter %.40q; this call takes %v", name, known))
		case len(values) > 1:
			return huma.Error422UnprocessableEntity("the query has " + name + " more than once")
		}
	}
	return nil
}

// Only the lists of input in a body can be long, and each has a decoder that stops at its
// first fault. The rest is decoded into maps to be validated, which takes many times its size.
const maxOutlineBytes = 64 << 10

// outline returns a JSON object with its lists emptied, or as much of that as shows it to
// be too large. It returns any other value whole.
func outline(body []byte) []byte {
	if jsonlist.Is(body) {
		return body
	}
	short, isName := []byte{'{'}, true
	for item := range jsonlist.Items(body) {
		if jsonlist.Is(item) {
			item = []byte("[]")
		}
		separator := byte(',')
		if isName {
			separator = ':'
		}
		if short, isName = append(append(short, item...), separator), !isName; len(short) > maxOutlineBytes {
			break
		}
	}
	if len(short) == 1 {
		return body
	}
	short[len(short)-1] = '}'
	return short
}

func checkOutline(body []byte) error {
	if len(body) > maxOutlineBytes && len(outline(body)) > maxOutlineBytes {
		return huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("apart from its lists of input, the body is over %d bytes", maxOutlineBytes))
	}
	return nil
}

// unmarshal is [json.Unmarshal] for a request's body. That would go through each list of
// input twice, at several times the cost of the list's own decoder, so it is spared them.
// What is only to be validated gets just the body's outline.
func (s *Server) unmarshal(body []byte, into any) error {
	short := jsonlist.WithoutTables(body, func(name string) bool { return name == "keys" || slices.Contains(s.inputNames, name) })
	if _, toValidate := into.(*any); toValidate && json.Valid(short) {
		return json.Unmarshal(outline(short), into)
	}
	err := json.Unmarshal(short, into)
	if typed, ok := into.(interface{ keys() *Keys }); ok && len(short) < len(body) {
		for name, value := range jsonlist.Fields(body) {
			if strings.EqualFold(name, "keys") && err == nil { // as encoding/json matches names
				err = typed.keys().UnmarshalJSON(value)
			}
		}
	}
	if err != nil {
		return json.Unmarshal(body, into) // whose error is about the first fault, and says where that is
	}
	return nil
}

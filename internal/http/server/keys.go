package server

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/timeline"
)

// Keys are raw keystrokes, written in JSON as [[press, release], ...].
type Keys []timeline.Keystroke

// UnmarshalJSON is strict where encoding/json would make zeros of missing or
// null times, and its errors quote none. It relies on data being valid JSON.
func (k *Keys) UnmarshalJSON(data []byte) error {
	rest, ok := bytes.CutPrefix(data, []byte("["))
	if !ok {
		return errors.New("keys must be a list of [press, release]")
	}
	keys := make(Keys, 0, bytes.Count(rest, []byte("]")))
	for {
		if rest = bytes.TrimLeft(rest, ", \t\r\n"); bytes.HasPrefix(rest, []byte("]")) {
			*k = keys
			return nil
		}
		var pair []byte
		pair, rest, _ = bytes.Cut(rest, []byte("]"))
		pair, isList := bytes.CutPrefix(pair, []byte("["))
		first, second, _ := bytes.Cut(pair, []byte(","))
		press, pressErr := strconv.ParseFloat(string(bytes.TrimSpace(first)), 64)
		release, releaseErr := strconv.ParseFloat(string(bytes.TrimSpace(second)), 64)
		if !isList || pressErr != nil || releaseErr != nil {
			return fmt.Errorf("keys[%d] must be two numbers, [press, release]", len(keys))
		}
		keys = append(keys, timeline.Keystroke{Press: press, Release: release})
	}
}

// Schema describes the JSON form.
func (Keys) Schema(huma.Registry) *huma.Schema {
	pair := &huma.Schema{Type: huma.TypeArray, MinItems: new(2), MaxItems: new(2), Items: &huma.Schema{Type: huma.TypeNumber}}
	pair.PrecomputeMessages()
	return &huma.Schema{
		Type: huma.TypeArray, Items: pair,
		Description: "Each keystroke's [press, release] in milliseconds. Where the hold is unknown, release equals press.",
	}
}

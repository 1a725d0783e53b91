package server

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
	"github.com/tactus-auth/tactus/timeline"
)

// Keys are raw keystrokes, written in JSON as [[press, release], ...].
type Keys []timeline.Keystroke

// UnmarshalJSON is strict where encoding/json would make zeros of missing or
// null times, and its errors quote none. It relies on data being valid JSON.
func (k *Keys) UnmarshalJSON(data []byte) error {
	if !jsonlist.Is(data) {
		return errors.New("keys must be a list of [press, release]")
	}
	keys := make(Keys, 0, min(bytes.Count(data, []byte("]")), tactus.MaxBatchKeys))
	for item := range jsonlist.Items(data) {
		var times [2]float64
		if jsonlist.Numbers(item, times[:]) != len(times) || math.IsNaN(times[0]) || math.IsNaN(times[1]) {
			return fmt.Errorf("keys[%d] must be two numbers, [press, release]", len(keys))
		}
		keys = append(keys, timeline.Keystroke{Press: times[0], Release: times[1]})
	}
	*k = keys
	return nil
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

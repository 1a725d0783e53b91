package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/jsonlist"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

const touchForm = "[x, y, pressure, size, drift_x, drift_y]"

// Touches go with [Keys], one for each, written in JSON as lists of six values.
type Touches []timeline.Touch

// UnmarshalJSON has errors that quote no value. It rounds lengths as the
// keyboard does, so that exact ones from another kind of sender are not stored.
func (t *Touches) UnmarshalJSON(data []byte) error {
	if jsonlist.IsNull(data) {
		return nil
	} else if !jsonlist.Is(data) {
		return errors.New("touches must be a list of " + touchForm + ", each a number or null")
	}
	*t = Touches{}
	for item := range jsonlist.Items(data) {
		var numbers [timeline.TouchValues]float64
		if jsonlist.Numbers(item, numbers[:]) != len(numbers) {
			return fmt.Errorf("touches[%d] must be six numbers or nulls, %s", len(*t), touchForm)
		}
		var values [timeline.TouchValues]float32
		for i, number := range numbers {
			values[i] = float32(number)
		}
		at := timeline.TouchOf(values)
		for _, length := range []*float32{&at.X, &at.Y, &at.DriftX, &at.DriftY} {
			*length = float32(touch.BlurStep * math.Round(float64(*length)/touch.BlurStep))
		}
		*t = append(*t, at)
	}
	return nil
}

// Schema describes the JSON form.
func (Touches) Schema(huma.Registry) *huma.Schema {
	values := &huma.Schema{
		Type: huma.TypeArray, MinItems: new(timeline.TouchValues), MaxItems: new(timeline.TouchValues),
		Items: &huma.Schema{Type: huma.TypeNumber, Nullable: true},
	}
	values.PrecomputeMessages()
	return &huma.Schema{
		Type: huma.TypeArray, Items: values,
		Description: "From a drawn keyboard, each keystroke's " + touchForm + ". Lengths are in widths and heights of the key, " +
			"from its centre, dithered and rounded to sixteenths. Null is not measured.",
	}
}

// presses is the body of POST /v1/presses.
type presses struct {
	Token   string    `json:"token" doc:"The session's page token."`
	Presses pressList `json:"presses" nullable:"false" minItems:"200" maxItems:"1000" doc:"Shuffled, and none from a secret field."`
}

type pressList []admin.KeyedPress

// UnmarshalJSON counts the presses before it decodes any.
func (p *pressList) UnmarshalJSON(data []byte) error {
	if n := jsonlist.Len(data); jsonlist.Is(data) && n > admin.MaxPressBatch {
		return fmt.Errorf("a batch must have from %d to %d presses, not %d", admin.MinPressBatch, admin.MaxPressBatch, n)
	}
	return json.Unmarshal(data, (*[]admin.KeyedPress)(p))
}

func (s *Server) addPresses(ctx context.Context, data []byte) error {
	if !s.CollectPresses {
		return huma.Error404NotFound("this service takes no presses with keys; start it with --collect-presses")
	}
	var body presses
	if err := s.decodePageBody(data, &body); err != nil {
		return err
	}
	return admin.Of(s.Engine).AddPresses(ctx, body.Token, body.Presses)
}

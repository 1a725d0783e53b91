package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

const touchForm = "[x, y, pressure, size, drift_x, drift_y]"

// Touches go with [Keys], one for each, written in JSON as lists of six values.
type Touches []timeline.Touch

// UnmarshalJSON has errors that quote no value. It rounds lengths as the
// keyboard does, so that exact ones from another kind of sender are not stored.
func (t *Touches) UnmarshalJSON(data []byte) error {
	var lists [][]*float32
	if json.Unmarshal(data, &lists) != nil {
		return errors.New("touches must be a list of " + touchForm + ", each a number or null")
	}
	if lists == nil {
		return nil
	}
	*t = make(Touches, len(lists))
	for i, values := range lists {
		if len(values) != timeline.TouchValues {
			return fmt.Errorf("touches[%d] must be six numbers or nulls, %s", i, touchForm)
		}
		at := timeline.NullableTouch(values).Touch()
		for _, length := range []*float32{&at.X, &at.Y, &at.DriftX, &at.DriftY} {
			*length = float32(touch.BlurStep * math.Round(float64(*length)/touch.BlurStep))
		}
		(*t)[i] = at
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
	Token   string             `json:"token" doc:"The session's page token."`
	Presses []admin.KeyedPress `json:"presses" nullable:"false" minItems:"200" maxItems:"1000" doc:"Shuffled, and none from a secret field."`
}

func (s *Server) addPresses(ctx context.Context, data []byte) error {
	if !s.CollectPresses {
		return huma.Error404NotFound("this service takes no presses with keys; start it with --collect-presses")
	}
	var body presses
	if err := decodePageBody(data, &body); err != nil {
		return err
	}
	return admin.Of(s.Engine).AddPresses(ctx, body.Token, body.Presses)
}

package model

import (
	"errors"
	"fmt"
	"slices"
)

// Limits on an architecture read from a file, far above any useful one.
const (
	maxLayers = 64
	maxWindow = 16
	maxWidth  = 4096
	minEvents = 16
	maxValues = 1 << 18 // in the input or the output of one layer
)

// Plan checks some of the architecture's nets, and works out the shape of every layer.
func (a Architecture) Plan(nets ...Net) ([]Step, error) {
	if a.Events != 0 && (a.Events < minEvents || a.Events > maxWidth) {
		return nil, fmt.Errorf("a piece needs %d to %d events, not %d", minEvents, maxWidth, a.Events)
	}
	n := slices.Concat(nets...)
	if len(n) == 0 || len(n) > maxLayers {
		return nil, fmt.Errorf("a net needs 1 to %d layers, not %d", maxLayers, len(n))
	}
	shapes := featureShapes(a.Events)
	steps := make([]Step, len(n))
	for i, layer := range n {
		if len(layer.Inputs) == 0 && i > 0 {
			layer.Inputs = []string{n[i-1].Name}
		}
		step, err := planStep(layer, shapes)
		if err != nil {
			return nil, fmt.Errorf("layer %q: %w", layer.Name, err)
		}
		steps[i], shapes[layer.Name] = step, step.Out
	}
	return steps, nil
}

func planStep(layer Layer, shapes map[string]Shape) (Step, error) {
	layer.Window = max(layer.Window, 1)
	s := Step{Layer: layer}
	if _, taken := shapes[s.Name]; taken {
		return s, errors.New("the name is taken")
	}
	if len(s.Inputs) == 0 {
		return s, errors.New("it has no input")
	}
	for _, name := range s.Inputs {
		shape, ok := shapes[name]
		switch {
		case !ok:
			return s, fmt.Errorf("no feature or earlier layer is named %q", name)
		case (shape.Rows == 0) != (s.Op == Pool), shape.Rows == 0 && len(s.Inputs) > 1:
			return s, fmt.Errorf("%q is read by %s layers alone, which read nothing else", Keystrokes, Pool)
		case len(s.Inputs) == 1:
			s.In = shape
		default:
			s.In = Shape{1, s.In.Width + shape.Size()}
		}
	}

	sizes := []int{s.Units}
	switch s.Op {
	case Pool:
		s.Out, sizes = Shape{1, s.Units}, append(sizes, s.Hidden)
	case Dense, Head:
		s.Out = Shape{s.In.Rows / s.Window, s.Units}
	case Conv:
		return planConv(s)
	case LSTM:
		if s.In.Width != 1 {
			return s, fmt.Errorf("%s reads a single column", LSTM)
		}
		s.Out = Shape{1, s.Units}
	case Root, BatchNorm, LayerNorm:
		s.Out, sizes = s.In, []int{s.In.Width}
	default:
		return s, fmt.Errorf("unknown operation %q", s.Op)
	}
	switch {
	case slices.Min(sizes) < 1 || slices.Max(sizes) > maxWidth:
		return s, fmt.Errorf("widths must be from 1 to %d", maxWidth)
	case max(s.In.Size(), s.Out.Size()) > maxValues:
		return s, fmt.Errorf("it reads or gives more than %d values", maxValues)
	case s.Window > maxWindow || s.In.Rows%s.Window != 0:
		return s, fmt.Errorf("the window must be at most %d and divide the %d rows", maxWindow, s.In.Rows)
	case s.Op != Dense && s.Out.Rows != 1:
		return s, fmt.Errorf("%s needs a single row", s.Op)
	}
	return s, nil
}

func planConv(s Step) (Step, error) {
	if len(s.Filters) == 0 || len(s.Filters) > maxLayers || s.Window > maxWindow {
		return s, fmt.Errorf("%s needs 1 to %d filters, and a window of at most %d", Conv, maxLayers, maxWindow)
	}
	rows, columns, channels := s.In.Rows, s.In.Width, 1
	for i, f := range s.Filters {
		if f.Rows < 1 || f.Rows > min(rows, maxWindow) || s.Window > columns || f.Units < 1 || f.Units > maxWidth || f.Rows*columns*channels > maxValues {
			return s, fmt.Errorf("filter %d does not fit its input of %d by %d by %d", i+1, rows, columns, channels)
		}
		rows, columns, channels = rows-f.Rows+1, (columns-s.Window+2)/2, f.Units
	}
	if s.Out = (Shape{1, rows * columns * channels}); s.Out.Width > maxValues {
		return s, fmt.Errorf("it gives more than %d values", maxValues)
	}
	return s, nil
}

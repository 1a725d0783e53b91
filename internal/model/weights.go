package model

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A Tensor is an array of any rank, stored row by row.
type Tensor struct {
	Shape  []int
	Values []float32
}

// NewTensor returns a tensor of zeros.
func NewTensor(shape ...int) Tensor {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return Tensor{shape, make([]float32, size)}
}

// Weights are tensors by name.
type Weights map[string]Tensor

// Clone returns a copy that shares no memory with w.
func (w Weights) Clone() Weights {
	clone := make(Weights, len(w))
	for name, t := range w {
		clone[name] = Tensor{slices.Clone(t.Shape), slices.Clone(t.Values)}
	}
	return clone
}

// Encode returns a safetensors file that holds w, as F16 or F32, and the notes.
func (w Weights) Encode(dtype safetensors.DType, notes map[string]string) ([]byte, error) {
	views := make(map[string]safetensors.TensorView, len(w))
	for name, t := range w {
		data := make([]byte, 0, len(t.Values)*int(dtype.Size()))
		for _, x := range t.Values {
			if dtype == safetensors.F16 {
				data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(x).Bits())
			} else {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
			}
		}
		view, err := safetensors.NewTensorView(dtype, convert[uint64](t.Shape), data)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		views[name] = view
	}
	return safetensors.Serialize(views, notes)
}

// DecodeWeights returns the tensors and the notes of a safetensors file.
func DecodeWeights(file []byte) (Weights, map[string]string, error) {
	_, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	tensors, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	weights := make(Weights, tensors.Len())
	for _, t := range tensors.Tensors() {
		values, err := decodeValues(t.TensorView)
		if err != nil {
			return nil, nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		weights[t.Name] = Tensor{convert[int](t.TensorView.Shape()), values}
	}
	return weights, header.Metadata(), nil
}

func decodeValues(view safetensors.TensorView) ([]float32, error) {
	data, dtype := view.Data(), view.DType()
	if dtype != safetensors.F16 && dtype != safetensors.F32 {
		return nil, fmt.Errorf("its type is %v, not F16 or F32", dtype)
	}
	values := make([]float32, len(data)/int(dtype.Size()))
	if dtype == safetensors.F16 {
		kernel.Widen(values, data)
	} else {
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
	}
	if !kernel.Finite(values) {
		return nil, fmt.Errorf("it holds %v", values[slices.IndexFunc(values, func(x float32) bool { return x-x != 0 })])
	}
	return values, nil
}

func convert[To, From int | uint64](from []From) []To {
	to := make([]To, len(from))
	for i, n := range from {
		to[i] = To(n)
	}
	return to
}

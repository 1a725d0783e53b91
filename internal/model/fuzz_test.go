package model

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
	"github.com/tactus-auth/tactus/timeline"
)

// assemble makes a file of a header and its values. If text is a card instead,
// the file has the tensors which that card needs, so that a changed
// architecture gets as far as running.
func assemble(t *testing.T, text, values []byte) []byte {
	var card Card
	if json.Unmarshal(text, &card) != nil || card.Architecture.Person == nil || len(values) < 4 {
		return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, values)
	}
	steps, _ := card.Architecture.Plan(card.Architecture.Person, card.Architecture.Device)
	weights, room := Weights{}, 1<<15
	for _, step := range steps {
		for _, p := range step.Parameters() {
			if room -= p.Shape[0] * slices.Max(append([]int{1}, p.Shape[1:]...)); room < 0 {
				break
			}
			tensor := NewTensor(p.Shape...)
			for i := range tensor.Values {
				tensor.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(values[(room+i)%(len(values)/4)*4:]))
			}
			weights[p.Name] = tensor
		}
	}
	data, err := weights.Encode(safetensors.F32, map[string]string{versionNote: fileVersion, cardNote: string(text)})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func addModelSeeds(f *testing.F) {
	calibrated := tinyFile(f)
	curve := Curve{Offset: Noise{-5}, Both: Noise{10, 1e-100}}
	calibrated.Calibration = Calibration{Full: {NewDevice: curve, Insider: curve, Outsider: curve}}
	narrow := Standard()
	for _, net := range []Net{narrow.Person, narrow.Device} {
		for i := range net {
			net[i].Units, net[i].Hidden = min(net[i].Units, 2), min(net[i].Hidden, 3)
		}
	}
	values, _ := binary.Append(nil, binary.LittleEndian, []float32{0.5, -0.25, 1, 0.125, -2, 3, 0})
	huge, _ := binary.Append(nil, binary.LittleEndian, []float32{3e38, -3e38, 3e38})
	for _, card := range []Card{calibrated.Card, {Architecture: narrow}, {Architecture: tinyPaper()}} {
		text, _ := json.Marshal(card)
		f.Add(text, values)
		f.Add(text, huge)
	}
	published, _ := Weights{"fpnet.fc1.weight": NewTensor(1, 2)}.Encode(safetensors.F32, nil)
	for _, file := range [][]byte{encode(f, calibrated), published} {
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(file[8:end], file[end:])
	}
}

// FuzzModelFile checks that any model which loads gives embeddings of the size
// that it states, and finite scores.
func FuzzModelFile(f *testing.F) {
	addModelSeeds(f)
	f.Fuzz(func(t *testing.T, text, values []byte) { checkFile(t, assemble(t, text, values)) })
}

var probes = []timeline.Timeline{crowd.Session(0, 0, 45), crowd.Session(1, 0, 3)}

func checkFile(t *testing.T, data []byte) (loads bool) {
	fuzztest.Allowance{Fixed: 128 << 20, PerByte: 512}.Run(t, len(data), func() {
		m, err := New(data)
		if err != nil {
			return
		}
		loads = true
		person, device, both := m.Dimensions()
		var embeddings []Embedding
		for _, typing := range probes {
			e := m.Embed(typing)
			if len(e.Person) != person || len(e.Device) != device || len(e.Both) != both || !kernel.Finite(slices.Concat(e.Person, e.Device, e.Both)) {
				t.Fatalf("for sizes %d, %d and %d, the embedding is %v", person, device, both, e)
			}
			embeddings = append(embeddings, e)
		}
		comparison := Comparison{Similarity: embeddings[0].Similarity(embeddings[1]), Profile: 300, Probe: 45}
		if _, err := json.Marshal(m.Calibration[Full].Weigh(comparison)); err != nil {
			t.Fatal(err)
		}
	})
	return loads
}

// Changing bytes seldom rewires a net, so this tries layers in every order.
func TestAnyArchitectureThatLoadsRuns(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	small := func() int { return []int{0, 1, 1, 1, 2, 3, 4, 13, 16, 17}[rng.IntN(10)] }
	values, _ := binary.Append(nil, binary.LittleEndian, []float32{0.5, -0.25, 1, 0, -2})
	loaded := 0
	for range 200 {
		a := Architecture{Events: 16 + small(), Blend: []Share{{PersonHead, 1}}}
		names := []string{Keystrokes, Length, Spectrum, Rhythm, Gaps, Phases, Intervals}
		for len(a.Person) < 4 {
			l := Layer{
				Name: fmt.Sprint(len(a.Person)), Op: []Op{Pool, Dense, Root, BatchNorm, LayerNorm, Conv, LSTM, Head}[rng.IntN(8)],
				Window: small(), Hidden: small(), Units: small(), ReLU: rng.IntN(2) == 0,
				Filters: []Filter{{small(), small()}, {small(), small()}}[rng.IntN(2):],
			}
			for range rng.IntN(3) {
				l.Inputs = append(l.Inputs, names[rng.IntN(len(names))])
			}
			if _, err := a.Plan(a.Person, Net{l}); err == nil {
				a.Person, names = append(a.Person, l), append(names, l.Name)
			}
		}
		a.Device = Net{{Name: PersonHead, Op: Head, Inputs: []string{"3", Length}, Units: 1}, {Name: DeviceHead, Op: Head, Units: 2}}
		if text, _ := json.Marshal(Card{Architecture: a}); checkFile(t, assemble(t, text, values)) {
			loaded++
		}
	}
	if loaded < 100 {
		t.Errorf("only %d loaded", loaded)
	}
}

package model

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
)

// tinyFile returns a model that is small enough to fuzz.
func tinyFile(t testing.TB) File {
	f := File{Card: Card{Architecture: Architecture{
		Person: Net{
			{Name: "pool", Op: Pool, Inputs: []string{Keystrokes}, Window: 2, Hidden: 2, Units: 2},
			{Name: "root", Op: Root},
			{Name: "norm", Op: BatchNorm},
			{Name: PersonHead, Op: Head, Units: 2},
		},
		Device: Net{
			{Name: "dense", Op: Dense, Inputs: []string{Length, Length}, Units: 2},
			{Name: "layer", Op: LayerNorm},
			{Name: DeviceHead, Op: Head, Units: 2},
		},
		Blend: []Share{{PersonHead, 1}, {DeviceHead, 3}},
	}}}
	return filled(t, f, func(_ Parameter, i int) float32 { return float32(i+1) / 4 })
}

// filled gives f the weights that its architecture needs.
func filled(t testing.TB, f File, value func(p Parameter, i int) float32) File {
	f.Weights = Weights{}
	steps, err := f.Architecture.Plan(f.Architecture.Person, f.Architecture.Device)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range steps {
		for _, p := range step.Parameters() {
			f.Weights[p.Name] = NewTensor(p.Shape...)
			for i := range f.Weights[p.Name].Values {
				f.Weights[p.Name].Values[i] = value(p, i)
			}
		}
	}
	return f
}

func encode(t testing.TB, f File) []byte {
	t.Helper()
	data, err := f.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFileRoundTrips(t *testing.T) {
	want := tinyFile(t)
	want.Provenance = Provenance{Name: "tuned", Sources: []Source{{File: "a.csv"}}, Base: &Provenance{Name: "base"}}
	if got, err := Decode(encode(t, want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBlendIsTheWeightedMeanOfCosines(t *testing.T) {
	f, err := ReadFile(DefaultName)
	if err != nil {
		t.Fatal(err)
	}
	f.Architecture.Blend = []Share{{PersonHead, 1}, {DeviceHead, 3}}
	m, err := New(encode(t, f))
	if err != nil {
		t.Fatal(err)
	}
	s := m.Embed(crowd.Session(0, 0, 100)).Similarity(m.Embed(crowd.Session(1, 0, 100)))
	if want := (s.Person + 3*s.Device) / 4; math.Abs(s.Both-want) > 1e-5 {
		t.Errorf("both is %f, want %f", s.Both, want)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	edited := func(edit func(*File)) []byte {
		f := tinyFile(t)
		edit(&f)
		return encode(t, f)
	}
	foreign, _ := tinyFile(t).Weights.Encode(safetensors.F32, nil)
	good := edited(func(*File) {})
	for want, data := range map[string][]byte{
		"not a safetensors file": good[:len(good)-1],
		"no Tactus architecture": foreign,
		`is version "7"`:         bytes.Replace(good, []byte(`"tactus.version":"1"`), []byte(`"tactus.version":"7"`), 1),
		"architecture needs":     edited(func(f *File) { delete(f.Weights, "dense.bias") }),
		"holds +Inf":             edited(func(f *File) { f.Weights["dense.bias"].Values[0] = 1e9 }),
		"unknown operation":      edited(func(f *File) { f.Architecture.Person[1].Op = "gru" }),
		"earlier layer":          edited(func(f *File) { f.Architecture.Person[1].Inputs = []string{PersonHead} }),
		"widths must be":         edited(func(f *File) { f.Architecture.Person[0].Units = 1 << 40 }),
		"gives more than": edited(func(f *File) {
			f.Architecture.Device[0].Inputs, f.Architecture.Device[0].Units = []string{Spectrum}, maxWidth
		}),
		"a number beyond": edited(func(f *File) {
			f.Calibration = Calibration{Full: {Insider: Curve{Both: Noise{-1e308}}}}
		}),
		"no head named": edited(func(f *File) { f.Architecture.Blend[0].Head = "root" }),
	} {
		if _, err := New(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

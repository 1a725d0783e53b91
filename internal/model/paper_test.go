package model

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// tinyPaper has the paper's operations at a small size.
func tinyPaper() Architecture {
	a := Paper()
	a.Events, a.Person[0].Units, a.Person[1].Units = 20, 4, 4
	a.Device[0].Filters, a.Device[1].Units = []Filter{{1, 2}, {3, 2}, {3, 2}}, 2
	return a
}

func randomFile(t testing.TB, a Architecture) File {
	rng := rand.New(rand.NewPCG(1, 2))
	return filled(t, File{Card: Card{Architecture: a}}, func(p Parameter, _ int) float32 {
		return float32(rng.NormFloat64() / math.Sqrt(float64(p.Shape[0])))
	})
}

func TestPaperHasThePublishedSizes(t *testing.T) {
	a := Paper()
	for want, net := range map[int]Net{8_167_488: a.Device, 297_088: a.Person} {
		steps, err := a.Plan(net)
		got := 0
		for _, step := range steps {
			for _, p := range step.Parameters() {
				got += len(NewTensor(p.Shape...).Values)
			}
		}
		if got != want {
			t.Errorf("%s has %d parameters, want %d (%v)", net[0].Name, got, want, err)
		}
	}
}

func TestPieces(t *testing.T) {
	rolled := timeline.Segment{{Press: 10, Release: 90}, {Press: 50, Release: 70}}
	for name, c := range map[string]struct {
		segments []timeline.Segment
		events   int
		want     [][]float64
	}{
		"whole":    {[]timeline.Segment{rolled}, 2, [][]float64{{10, 50}, {70, 90}}},
		"overlap":  {[]timeline.Segment{rolled}, 3, [][]float64{{10, 50, 70}, {50, 70, 90}}},
		"short":    {[]timeline.Segment{rolled}, 7, [][]float64{{10, 50, 70, 90, 2010, 2050, 2070}}},
		"restarts": {[]timeline.Segment{rolled, {}, {{Press: 9500, Release: 9600}}}, 6, [][]float64{{10, 50, 70, 90, 1500, 1600}}},
		"empty":    {nil, 2, [][]float64{{0, 0}}},
	} {
		if got := Pieces(timeline.Timeline{Segments: c.segments}, c.events); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPiecesAreAveraged(t *testing.T) {
	m, err := New(encode(t, randomFile(t, tinyPaper())))
	if err != nil {
		t.Fatal(err)
	}
	typing := crowd.Session(0, 0, 20).WithoutHolds() // so that no keystroke spans the cut
	mean, second := m.Embed(typing.Head(10)), m.Embed(typing.Tail(10))
	for _, pair := range [][2][]float32{{mean.Person, second.Person}, {mean.Device, second.Device}, {mean.Both, second.Both}} {
		for i, x := range pair[1] {
			pair[0][i] += x
		}
		kernel.Normalize(pair[0])
	}
	if s := m.Embed(typing).Similarity(mean); math.Abs(s.Person-1)+math.Abs(s.Device-1) > 1e-6 {
		t.Errorf("the cosines with the mean are %+v", s)
	}
}

func TestBadPaperFilesAreRefused(t *testing.T) {
	edited := func(edit func(*Architecture)) []byte {
		f := randomFile(t, tinyPaper())
		edit(&f.Architecture)
		return encode(t, f)
	}
	partial, _ := Weights{"fpnet.fc1.weight": NewTensor(2, 2)}.Encode(safetensors.F32, nil)
	for want, data := range map[string][]byte{
		"the paper's nets need": partial,
		"a piece needs":         edited(func(a *Architecture) { a.Events = 1 << 40 }),
		"no feature":            edited(func(a *Architecture) { a.Events = 0 }),
		"filter 4 does not fit": edited(func(a *Architecture) { a.Device[0].Filters = Paper().Device[0].Filters }),
		"needs 1 to 64 filters": edited(func(a *Architecture) { a.Device[0].Filters = nil }),
	} {
		if _, err := New(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPaperReproducesTheReference(t *testing.T) {
	outputs, err := os.ReadFile(corpustest.Path(t, "reference", "paper-outputs.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for precision, floor := range map[kernel.Precision]float32{kernel.Float32: 0.9999, kernel.Int8: 0.999} {
		n := networkOf(t, corpustest.Path(t, "reference", "paper.safetensors"), precision)
		for line := range bytes.Lines(outputs) {
			var want struct {
				Times         []float64 `json:"time_ms"`
				FPNet, TauNet []float32
			}
			if err := json.Unmarshal(line, &want); err != nil {
				t.Fatal(err)
			}
			var keys timeline.Segment
			for i := 0; i < len(want.Times); i += 2 {
				keys = append(keys, timeline.Keystroke{Press: want.Times[i], Release: want.Times[i+1]})
			}
			e := n.Embed(timeline.Timeline{Segments: []timeline.Segment{keys}})
			device, person := kernel.Dot(e.Device, want.FPNet), kernel.Dot(e.Person, want.TauNet)
			if t.Logf("precision %d: FPNET %.5f, TAUNET %.5f", precision, device, person); !(min(device, person) >= floor) {
				t.Errorf("a cosine is below %g", floor)
			}
		}
	}
}

func BenchmarkPaper(b *testing.B) {
	f, typing := randomFile(b, Paper()), crowd.Session(0, 0, 300)
	n, err := NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		n.Embed(typing)
	}
}

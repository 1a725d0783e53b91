package pointer

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
)

func anyInput(t *rapid.T) Input {
	return rapid.SliceOf(rapid.Custom(func(t *rapid.T) step {
		return step{
			rapid.Int16Range(newSegment, maxGap).Draw(t, "gap"), rapid.Int8Range(release, maxDistance).Draw(t, "distance"), rapid.Int8Range(0, maxTurn).Draw(t, "turn"),
		}
	})).Draw(t, "steps")
}

func TestTheStoredFormKeepsEveryStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyInput(t)
		if got, err := parse(must.Get(in.AppendBinary(nil))); err != nil || !slices.Equal(got, in) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestAnExportCanBeSentAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		exported := must.Get(json.Marshal(anyInput(t)))
		if again := must.Get(json.Marshal(must.Get(decode(exported)))); string(again) != string(exported) {
			t.Fatalf("%s became %s", exported, again)
		}
	})
}

func TestJoiningKeepsSegmentsApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyInput(t), anyInput(t)
		before, joined := slices.Clone(b), a.Join(b)
		want := slices.Concat(a.Segments(), b.Segments())
		same := func(x, y evidence.Input) bool {
			return x.Len() == y.Len() && x.Digest(0, x.Len()) == y.Digest(0, y.Len())
		}
		if !slices.EqualFunc(joined.Segments(), want, same) || !slices.Equal(b, before) {
			t.Fatalf("got %v", joined)
		}
	})
}

func TestBadStepsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1}`:            "must be a list",
		`[1,2,3]`:            "must be a list",
		`[[1.5,2,3]]`:        "whole numbers",
		`[[1,2]]`:            "must be a list",
		`[[1,2],[1,2,3,4]]`:  "must be a list",
		`[[1,2,3],[-2,2,3]]`: "the gap of step 2",
		`[[60001,2,3]]`:      "the gap of step 1",
		`[[1,32,3]]`:         "the distance of step 1",
		`[[1,2,7]]`:          "the turn of step 1",
		"[" + strings.Repeat("0,", MaxSteps) + "0]": "more than the 2000000 allowed",
	} {
		if _, err := decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s gives %v, want %q", text, err, want)
		}
	}
}

// FuzzSteps gives both parsers the same bytes, and the channel whatever they accept.
func FuzzSteps(f *testing.F) {
	in := FromEvents(people.Pointer(0, 0, 700))
	f.Add(must.Get(in.MarshalJSON()))
	f.Add(must.Get(in.AppendBinary(nil)))
	f.Add([]byte("[" + strings.Repeat("0,", 200_000) + "0]"))
	f.Add([]byte("[[0,-1,0],[0,-2,0],[-1,31,6],null]"))
	c, key := New(), forgery.NewKey(nil, "")
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, read := range []func() (evidence.Input, error){
			func() (evidence.Input, error) { return decode(data) },
			func() (evidence.Input, error) { return c.Parse(data) },
		} {
			var in evidence.Input
			var err error
			if (fuzztest.Allowance{Fixed: 1 << 20, PerByte: 30}).Run(t, len(data), func() { in, err = read() }); err != nil {
				continue
			}
			in = in.Slice(0, 2000)
			c.Mode(in)
			c.Replayed(in, in.Len(), key, new(forgery.Sketch), nil)
			for _, x := range slices.Concat(featuresOf(in.(Input)).Vectors()) {
				if math.IsNaN(float64(x)) || math.Abs(float64(x)) > 1 {
					t.Fatalf("a feature is %v", x)
				}
			}
		}
	})
}

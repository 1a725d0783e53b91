package jsonlist

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` [ 1 , -2.5e3,null ] `, `[1,2,3,4]`, `[1e999]`, `[0.1,123456789012.345,0.12345678901234567]`, `["1,2"]`, `["a,]\"\\",{"b:":[1,2]},[[]],true]`, `{"a":[1],"b":{}}`, `null`, `]"\`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var numbers [3]float64
		items, n := slices.Collect(Items(text)), Numbers(text, numbers[:])
		var want []json.RawMessage
		if json.Unmarshal(text, &want) != nil || want == nil {
			if json.Valid(text) && (Is(text) || n != -1) {
				t.Errorf("%s is taken for a list", text)
			}
			return
		}
		if !slices.EqualFunc(items, want, func(a []byte, b json.RawMessage) bool { return bytes.Equal(a, b) }) || Len(text) != len(want) {
			t.Errorf("%s has the items %q", text, items)
		}
		var wantNumbers []*float64
		if fits := json.Unmarshal(text, &wantNumbers) == nil && len(want) <= len(numbers); fits != (n >= 0) ||
			fits && !slices.EqualFunc(numbers[:n], wantNumbers, func(a float64, b *float64) bool { return b == nil && math.IsNaN(a) || b != nil && a == *b }) {
			t.Errorf("%s has %d numbers, %v", text, n, numbers)
		}
	})
}

func TestFields(t *testing.T) {
	got := maps.Collect(Fields([]byte(` {"a": [1, {"b": 2}], "\u0063": "d"}`)))
	if want := map[string][]byte{"a": []byte(`[1, {"b": 2}]`), "c": []byte(`"d"`)}; !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzTablesKeepValidity(f *testing.F) {
	for _, list := range []string{
		`[[1.5, 2], [-3,0],[0.25]]`, `[[01]]`, `[[1.]]`, `[[-]]`, `[[1,]]`, `[[1],]`, `[[1][2]]`, `[[1 2]]`, `[[1e3]]`, `[[]]`, `[[[1]]]`, `[[1]`, `[[1]]]`,
		`[[100000,200000],[300000,4000000]]`, `[[100000,200000],[300000,400000]]`, `"[[1]]"`,
	} {
		f.Add([]byte(`{"a": ` + list + `, "b":` + list + `}`))
	}
	f.Fuzz(func(t *testing.T, object []byte) {
		short := WithoutTables(object, func(name string) bool { return name == "a" })
		var whole, rest map[string]json.RawMessage
		if json.Valid(object) != json.Valid(short) || (json.Unmarshal(object, &whole) == nil) != (json.Unmarshal(short, &rest) == nil) {
			t.Fatalf("%s became %s", object, short)
		}
		for name, value := range whole {
			if emptied := name == "a" && IsTable(value); emptied && string(rest[name]) != "[]" || !emptied && !bytes.Equal(rest[name], value) {
				t.Errorf("%s became %s", object, short)
			}
		}
		if whole != nil && !maps.EqualFunc(maps.Collect(Fields(object)), whole, func(a []byte, b json.RawMessage) bool { return bytes.Equal(a, b) }) && utf8.Valid(object) {
			t.Errorf("%s has other fields than %q", object, whole)
		}
	})
}

func TestUsualListsAreTables(t *testing.T) {
	for _, list := range []string{`[[1712345678901.5,1712345678990],[0,-1]]`, `[[8, 12, 0], [-1, 0, 6]]`} {
		if !IsTable([]byte(list)) {
			t.Errorf("%s is not taken for a table", list)
		}
	}
}

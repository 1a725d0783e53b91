package table

import (
	"encoding/csv"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/timeline"
)

func TestRoundTrip(t *testing.T) {
	nan := math.NaN()
	want := []Sample{
		{
			Subject: "ann", Session: "1", Labels: map[string]string{"os": "=1+1", "size": " large "},
			// Nothing in these times shows that the clock restarted.
			Timeline: timeline.Timeline{Segments: []timeline.Segment{typing(1, 2000, 0), typing(2, 30, 1e6)}, TimerStep: 0.1},
		},
		{Subject: "'bob", Timeline: of(timeline.Segment{{Press: -0.125, Release: 80}, {Press: 1700000000000.001, Release: 1700000000099.999}})},
		{Subject: "cy", Timeline: of(typing(3, 30, 0)).WithoutHolds()},
	}
	touched := []Sample{want[2], {
		Subject: "di", Timeline: of(typing(4, 2, 0)),
		Touches: []Touch{{"Shift", 1.5, -2, 0.120000005, 4, 5, 6, nan}, {"\"", 1, 2, nan, nan, nan, nan, nan}},
	}}
	for _, format := range formats {
		for _, samples := range [][]Sample{want, touched} {
			path := filepath.Join(t.TempDir(), "out."+string(format))
			if err := WriteFile(path, slices.Values(samples)); err != nil {
				t.Fatal(err)
			}
			got, _, err := ReadFile(path, Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantSamples(t, got, samples...)
		}
	}
}

func TestSamplesOfOneNameStayInTheirSegments(t *testing.T) {
	a, b := typing(1, 3, 0), typing(2, 3, 0)
	got, _ := mustRead(t, string(encode(t, CSV,
		Sample{Subject: "ann", Timeline: of(a), Labels: map[string]string{"session": "x"}}, Sample{Subject: "ann", Timeline: of(b)})), "")
	wantSamples(t, got, Sample{Subject: "ann", Timeline: of(a, b), Labels: map[string]string{"label_session": "x"}})
}

func TestAnyTextIsKeptAndNeverAFormula(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("=+-@'\"\\,;\t\r\n a1é\u00a0")), 1, 6, -1)
	rapid.Check(t, func(rt *rapid.T) {
		want := Sample{Subject: text.Draw(rt, "subject"), Labels: map[string]string{"site": text.Draw(rt, "site")}, Timeline: of(typing(1, 3, 0))}
		for _, format := range formats {
			got, _, err := readText(string(encode(t, format, want)), "")
			if err != nil || len(got) != 1 || got[0].Subject != want.Subject || got[0].Labels["site"] != want.Labels["site"] {
				rt.Fatalf("%s: got %#v, %v", format, got, err)
			}
		}
		records, err := csv.NewReader(strings.NewReader(string(encode(t, CSV, want)))).ReadAll()
		if err != nil {
			rt.Fatal(err)
		}
		for _, cell := range slices.Concat(records...) {
			if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
				rt.Fatalf("a spreadsheet would run %q", cell)
			}
		}
	})
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "ann.csv")
	if err := os.WriteFile(path, []byte(header+"100,200\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{path, path + ".xlsx"} {
		if WriteFile(target, slices.Values([]Sample{{}})) == nil {
			t.Errorf("wrote %s", target)
		}
	}
	got, _, _ := ReadFile(path, Options{})
	wantSamples(t, got, Sample{Subject: "ann", Timeline: of(timeline.Segment{{Press: 100, Release: 200}})})
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v behind", entries)
	}
}

func TestControlCharactersAreNeverWrittenRaw(t *testing.T) {
	const label = "a\x00b\x1b[2J\u009b"
	sample := Sample{Subject: "ann", Labels: map[string]string{"site\x1b": label}, Timeline: of(typing(1, 3, 0))}
	for format, want := range map[Format]string{CSV: `a\x00b\x1b[2J\x9b`, TSV: `a\x00b\x1b[2J\x9b`, JSONL: label} {
		text := string(encode(t, format, sample))
		got, _ := mustRead(t, text, "")
		if labels := slices.Collect(maps.Values(got[0].Labels)); strings.ContainsAny(text, "\x00\x1b\u009b") || !slices.Equal(labels, []string{want}) {
			t.Errorf("%s is %q, and reads back as %q", format, text, labels)
		}
	}
}

package table

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/timeline"
)

// typing returns n keystrokes in whole milliseconds.
func typing(seed uint64, n int, start float64) timeline.Segment {
	rng := rand.New(rand.NewPCG(seed, 1))
	keys := make(timeline.Segment, n)
	for i := range keys {
		start += math.Round(40 + 150*rng.ExpFloat64())
		keys[i] = timeline.Keystroke{Press: start, Release: start + float64(50+rng.IntN(120))}
	}
	return keys
}

func of(segments ...timeline.Segment) timeline.Timeline { return timeline.Timeline{Segments: segments} }

// lines formats each keystroke's press and release, divided by unit.
func lines(format string, keys timeline.Segment, unit float64) string {
	var text strings.Builder
	for _, k := range keys {
		fmt.Fprintf(&text, format+"\n", appendNumber(nil, k.Press/unit), appendNumber(nil, k.Release/unit))
	}
	return text.String()
}

func readText(text, spec string) ([]Sample, Report, error) {
	columns, err := ParseColumns(spec)
	if err != nil {
		return nil, Report{}, err
	}
	return ReadFile("-", Options{Columns: columns, Stdin: strings.NewReader(text)})
}

func mustRead(t *testing.T, text, spec string) ([]Sample, Report) {
	t.Helper()
	samples, report, err := readText(text, spec)
	if err != nil {
		t.Fatal(err)
	}
	return samples, report
}

// wantSamples compares printed forms, in which NaN equals itself.
func wantSamples(t *testing.T, got []Sample, want ...Sample) {
	t.Helper()
	if g, w := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); g != w {
		i := 0
		for i < min(len(g), len(w)) && g[i] == w[i] {
			i++
		}
		t.Fatalf("got  ...%.200s\nwant ...%.200s", g[max(i-80, 0):], w[max(i-80, 0):])
	}
}

func encode(tb testing.TB, format Format, samples ...Sample) []byte {
	tb.Helper()
	var data bytes.Buffer
	if err := Write(&data, format, slices.Values(samples)); err != nil {
		tb.Fatal(err)
	}
	return data.Bytes()
}

var formats = []Format{CSV, TSV, JSONL, Parquet}

func TestCorpus(t *testing.T) {
	root := os.Getenv("TACTUS_CORPUS")
	if root == "" {
		t.Skip("TACTUS_CORPUS is not set")
	}
	for name, want := range map[string]int{
		"samples/aalto-992.txt": 861, "samples/aalto-1127.txt": 659, "samples/aalto-2597.txt": 761,
		"samples/aalto-2917.txt": 661, "samples/aalto-442083.txt": 690,
		"samples/klicke-10246066.csv": 2432, "samples/klicke-10256790.csv": 2025, "samples/mobikey-head.csv": 398,
		"data/neuroqwerty.parquet": 172_747, "data/mobikey.parquet": 109_892,
		"data/strokepin.parquet": 71_277, "data/sapimouse.parquet": 0,
	} {
		samples, report, err := ReadFile(filepath.Join(root, name), Options{})
		if err != nil || report.Keystrokes != want {
			t.Fatalf("%s: %v, %v; want %d keystrokes", name, report, err, want)
		}
		if strings.HasPrefix(name, "samples") {
			again, _ := mustRead(t, string(encode(t, CSV, samples...)), "")
			wantSamples(t, again, samples...)
		}
	}
}

func manySamples(n int) []Sample {
	samples := make([]Sample, n)
	for i := range samples {
		samples[i] = Sample{Subject: fmt.Sprint("s", i), Session: "1", Timeline: of(typing(uint64(i), 300, 1.7e12))}
	}
	return samples
}

func BenchmarkRead(b *testing.B) {
	for _, format := range formats {
		for _, n := range []int{1, 1000} {
			path := filepath.Join(b.TempDir(), "typing."+string(format))
			if err := WriteFile(path, slices.Values(manySamples(n))); err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprint(format, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, _, err := ReadFile(path, Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n*300), "ns/row")
			})
		}
	}
}

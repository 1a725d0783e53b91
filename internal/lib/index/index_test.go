package index

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// around returns a unit vector near centre, moved by noise of about that length.
func around(rng *rand.Rand, centre []float32, noise float64) []float32 {
	v := slices.Clone(centre)
	for i := range v {
		v[i] += float32(noise * rng.NormFloat64() / math.Sqrt(float64(len(v))))
	}
	n := float32(math.Sqrt(float64(kernel.Dot(v, v))))
	for i := range v {
		v[i] /= n
	}
	return v
}

func unit(rng *rand.Rand, dim int) []float32 { return around(rng, make([]float32, dim), 1) }

var idSeed = maphash.MakeSeed()

func idOf(key string) int64 { return int64(maphash.String(idSeed, key)) }

// set rounds the vectors in place, to what the index keeps of them.
func set(tb testing.TB, x *Index, key string, vectors ...[]float32) {
	var directions [][]byte
	for _, v := range vectors {
		directions = append(directions, kernel.Direction(v))
		copy(v, kernel.Unit(kernel.Direction(v)))
	}
	if err := x.Set(idOf(key), key, directions...); err != nil {
		tb.Error(err)
	}
}

// accounts is the slow and obvious index that the real one must agree with.
type accounts map[string][][]float32

func (a accounts) score(key string, query []float32) float32 {
	best := float32(math.Inf(-1))
	for _, v := range a[key] {
		best = max(best, kernel.Dot(v, query))
	}
	return best
}

func (a accounts) check(t *testing.T, query []float32, top int, got []Hit, tolerance float64) {
	t.Helper()
	var want []Hit
	for key := range a {
		want = append(want, Hit{key, a.score(key, query)})
	}
	slices.SortFunc(want, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	if want = want[:min(top, len(want))]; len(got) != len(want) {
		t.Fatalf("got %d hits, want %d", len(got), len(want))
	}
	seen := map[string]bool{}
	for i, hit := range got {
		exact := a.score(hit.Key, query)
		if seen[hit.Key] || math.Abs(float64(exact-want[i].Score)) > tolerance || math.Abs(float64(exact-hit.Score)) > tolerance {
			t.Fatalf("hit %d is %v (exactly %g), want %v", i, hit, exact, want[i])
		}
		seen[hit.Key] = true
	}
}

func TestSearchFollowsChanges(t *testing.T) {
	for _, dim := range []int{63, 256, 384} {
		rng, x, want := seeded(), New(dim), accounts{}
		for step := range 2000 {
			if step%100 == 0 {
				query, top := unit(rng, dim), []int{1, 10, 100, math.MaxInt}[step/100%4]
				want.check(t, query, top, x.Search(query, top), 1e-6)
			}
			key := strconv.Itoa(rng.IntN(800))
			delete(want, key)
			if rng.IntN(5) == 0 {
				set(t, x, key)
				continue
			}
			for range rng.IntN(4) {
				want[key] = append(want[key], unit(rng, dim))
			}
			set(t, x, key, want[key]...)
		}
		if x.Len() != len(want) {
			t.Errorf("Len = %d, want %d", x.Len(), len(want))
		}
	}
}

func TestNearTies(t *testing.T) {
	const dim = 256
	peaky := make([]float32, dim)
	peaky[3] = 1 // everything else about its neighbours is lost in rounding
	rng := seeded()
	for name, centre := range map[string][]float32{"even": unit(rng, dim), "peaky": peaky} {
		t.Run(name, func(t *testing.T) {
			x, want := New(dim), accounts{}
			for i := range 600 {
				key := strconv.Itoa(i)
				want[key] = [][]float32{around(rng, centre, 0.05), unit(rng, dim)}
				set(t, x, key, want[key]...)
			}
			queries := make([][]float32, kernel.MaxQueries+7)
			for q := range queries {
				queries[q] = around(rng, centre, 0.05)
			}
			for q, hits := range x.SearchBatch(queries, 5) {
				want.check(t, queries[q], 5, hits, 1e-6)
				if single := x.Search(queries[q], 5); !slices.Equal(hits, single) {
					t.Fatalf("batch gave %v, Search gave %v", hits, single)
				}
			}
		})
	}
}

func TestOneKeyCannotCrowdOutOthers(t *testing.T) {
	rng, x := seeded(), New(256)
	query := unit(rng, 256)
	set(t, x, "crowd", slices.Repeat([][]float32{query}, 600)...)
	set(t, x, "other", unit(rng, 256))
	if hits := x.Search(query, 2); len(hits) != 2 || hits[0].Key != "crowd" || hits[1].Key != "other" {
		t.Errorf("got %v, want crowd and other", hits)
	}
	if hits := x.Search(query, 0); len(hits) != 0 {
		t.Errorf("got %v for a top of none", hits)
	}
}

func TestSetRefusesBadVectors(t *testing.T) {
	x, good := New(2), []float32{0, 1}
	set(t, x, "kept", good)
	if err := x.Set(idOf("kept"), "kept", []byte{1, 0}, []byte{1}); err == nil || !strings.Contains(err.Error(), "has 1 values") {
		t.Errorf("a short vector gave the error %v", err)
	}
	accounts{"kept": {good}}.check(t, good, 5, x.Search(good, 5), 1e-6)
}

func TestConcurrentUse(t *testing.T) {
	x := New(64)
	var wg sync.WaitGroup
	for worker := range uint64(4) {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(worker, 0))
			for i := range 300 {
				key, v := fmt.Sprint(worker, "/", i), unit(rng, 64)
				set(t, x, key, v)
				if hit := x.Search(v, 1)[0]; hit.Key != key {
					t.Errorf("found %v, want %s", hit, key)
				}
				if i%2 == 0 {
					set(t, x, key)
				}
			}
		})
	}
	wg.Wait()
	if x.Len() != 600 {
		t.Errorf("Len = %d, want 600", x.Len())
	}
}

func BenchmarkSearch(b *testing.B) {
	const dim, top = 256, 10
	for _, c := range []struct {
		name  string
		keys  int
		noise float64 // around a common centre; at 1, any two vectors score about 0.5
	}{{"100k", 100_000, 1000}, {"100kCrowded", 100_000, 1}, {"1M", 1_000_000, 1000}} {
		b.Run(c.name, func(b *testing.B) {
			rng, x := seeded(), New(dim)
			centre := unit(rng, dim)
			for i := range c.keys {
				set(b, x, strconv.Itoa(i), around(rng, centre, c.noise))
			}
			queries := make([][]float32, 1000)
			for q := range queries {
				queries[q] = around(rng, centre, c.noise)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)

			b.Run("single", func(b *testing.B) {
				for q := 0; b.Loop(); q++ {
					x.Search(queries[q%len(queries)], top)
				}
				b.ReportMetric(float64(memory.HeapInuse)/1e6, "heap-MB")
			})
			b.Run("batch", func(b *testing.B) {
				for b.Loop() {
					x.SearchBatch(queries, top)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(queries)), "ns/query")
			})
		})
	}
}

func BenchmarkSet(b *testing.B) {
	x, v := New(256), unit(seeded(), 256)
	for i := 0; b.Loop(); i++ {
		set(b, x, strconv.Itoa(i%100_000), v)
	}
}

package entry

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

var (
	people = simulate.Population{Seed: 1}
	key    = forgery.NewKey([]byte("secret"), "ann")
)

// FuzzEntries checks that whatever either parser accepts can be stored, screened and weighed.
func FuzzEntries(f *testing.F) {
	in := NewInput(people.Entries(0, 1, "email", "ann@x.org", 3)...)
	f.Add(must.Get(json.Marshal(in.Entries)))
	f.Add(must.Get(in.AppendBinary(nil)))
	f.Add([]byte(`[{"field":"a","keys":[[-1e13],[0,null],[0,0],[0.5,1e13],[10000.9],[1e13]]}]`))
	c := New()
	f.Fuzz(func(t *testing.T, data []byte) {
		in, err := decode(data)
		if err != nil {
			in, err = c.Parse(data)
		}
		if err != nil || in.Len() == 0 {
			return
		}
		if again := must.Have(c.Parse(must.Get(in.AppendBinary(nil))))(t); !reflect.DeepEqual(again, in) {
			t.Fatalf("%v is stored as %v", in, again)
		}
		if !c.Replayed(in.Join(in), 2*in.Len(), key, &forgery.Sketch{}, nil) && in.Len() < 100 {
			t.Fatal("a copy is no replay")
		}
		mode, _ := c.Mode(in)
		if score := c.Reference(mode, in).Weigh(c.Features(mode, in)).Person(); math.IsNaN(score) || math.IsInf(score, 0) {
			t.Fatalf("the score is %v", score)
		}
	})
}

func TestAFullProfileIsSmall(t *testing.T) {
	c := New()
	for length, fields := range map[int]int{timeline.MinEntryKeys: 8, 25: 8, 50: 8, timeline.MaxEntryKeys: 4} {
		var p profile.Profile
		text := strings.Repeat("robin.ashford@example.org", 4)[:length]
		for visit := range 50 {
			for field := range fields {
				in := NewInput(people.Entries(0, visit*10+field, fmt.Sprintf("%064d", field), text, 1)...)
				if p.LearnMatch(c, in, time.Time{}); visit < 30 {
					p.Learn(c, in, time.Time{})
				}
			}
		}
		size := len(must.Have(p.MarshalBinary())(t))
		if t.Logf("%d keys: %d bytes", length, size); size > 4000 || len(p.Template()) != fields {
			t.Errorf("%d fields can be judged, in a profile of %d bytes", len(p.Template()), size)
		}
	}
}

func jittered(e timeline.Entry, most float64, rng *rand.Rand) timeline.Entry {
	e = e.WithoutHolds()
	for i := range e.Keys {
		press := max(e.Keys[i].Press+most*(2*rng.Float64()-1), e.Keys[max(i-1, 0)].Press-most*float64(1-min(i, 1)))
		e.Keys[i] = timeline.Keystroke{Press: press, Release: press}
	}
	return e
}

// The limits of both checks were chosen on the first subject of each pair.
func TestScreeningOfRealEntries(t *testing.T) {
	c, rng := New(), rand.New(rand.NewPCG(1, 1))
	for _, set := range []struct {
		name            string
		keys            int
		flagged, caught float64
	}{{"cmu", 11, 0.01, 0.99}, {"cmu", 6, 0.03, 0.7}, {"greyc", 24, 0.001, 0.99}, {"meu", 14, 0.001, 0.99}} {
		var all, replays, machines, caught3, caught5 float64
		for pair := range slices.Chunk(table.BySubject(corpustest.Read(t, set.name)), 2) {
			var seen forgery.Sketch
			for _, sample := range slices.Concat(pair[1:]...) {
				for _, e := range sample.Entries {
					e.Keys, all = e.Keys[:min(len(e.Keys), set.keys)], all+1
					count := func(n *float64, happened bool) {
						if happened {
							*n++
						}
					}
					// A copy in which two keys have merged is of another length, and so no evidence.
					stopped := func(jitter float64) bool {
						copied := NewInput(jittered(e, jitter, rng))
						return len(copied.Entries[0].Keys) != len(e.Keys) || c.Replayed(copied, 1, key, &forgery.Sketch{}, []*forgery.Sketch{&seen})
					}
					count(&replays, c.Replayed(NewInput(e), 1, key, &seen, nil))
					count(&machines, c.Automated(NewInput(e), 1))
					count(&caught3, stopped(3))
					count(&caught5, stopped(5))
				}
			}
		}
		t.Logf("%s, up to %d keys: of %.0f entries, %.2f%% seem replayed and %.0f automated; copies caught: %.1f%% with 3 ms of jitter, %.1f%% with 5",
			set.name, set.keys, all, 100*replays/all, machines, 100*caught3/all, 100*caught5/all)
		if (replays+machines)/all > set.flagged || caught3/all < set.caught {
			t.Errorf("at most %v should be flagged, and at least %v caught", set.flagged, set.caught)
		}
	}
}

package tactus_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// An engine keeps what it has worked out from a profile, which another may change.
func TestEnginesThatShareAStoreAgreeWithOne(t *testing.T) {
	people := simulate.Population{Seed: 7}
	play := func(seed uint64, count int) (states []string) {
		s := newSite(t, tactus.Policy{})
		engines := []*tactus.Engine{s.Engine}
		for len(engines) < count {
			engines = append(engines, openIn(t, s.cfg))
		}
		script, route := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 1))
		visits := []*visit{s.visit(true), s.visit(false)}
		var enrolled []timeline.Keystroke
		for step := range 60 {
			s.Engine = engines[route.IntN(count)]
			at, keys := script.IntN(len(visits)), people.Session(script.IntN(8)/7, step, 100).Segments[0]
			switch v := visits[at]; script.IntN(16) {
			case 0:
				s.enrollTyping(keys)
				enrolled = keys
			case 1:
				v.types(enrolled)
			case 2:
				v.confirm()
			case 3:
				v.reject()
			case 4:
				v.end()
				visits[at] = s.visit(script.IntN(2) == 0)
			default:
				v.types(keys)
			}
			s.Engine = engines[route.IntN(count)]
			state := visits[at].state()
			state.ID = ""
			states = append(states, string(must.Have(json.Marshal(state))(t)))
		}
		return states
	}
	for seed := range uint64(2) {
		want := play(seed, 1)
		for step, got := range play(seed, 3) {
			if got != want[step] {
				t.Fatalf("seed %d, step %d:\n got %s\nwant %s", seed, step, got, want[step])
			}
		}
	}
}

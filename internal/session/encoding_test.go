package session

import (
	"reflect"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// unsure is a profile that can never tell, and that an untrusted session never teaches.
type unsure struct{ Profile }

func (unsure) Attempt(bool) bool { return true }

func (unsure) Ready() bool { return true }

func (unsure) Judge(t timeline.Timeline) decide.Result {
	return decide.Abstain(decide.Uncertain, decide.WeakEvidence, t.Len())
}

// play stores a session after each of its batches, and returns the last forms.
func play(t testing.TB, batches int) (s *Session, state, annex []byte) {
	in, key := Setting{unsure{}, time.UnixMilli(1e12), time.Minute}, forgery.NewKey(nil, "")
	s, keys := New(false, in.Now), simulate.Population{}.Session(0, 0, 20*batches).Segments[0]
	for seq := range batches {
		b := Batch{Seq: seq, Keys: keys[20*seq:][:20]}
		if isNew, err := s.Admit(b, in.Now); !isNew {
			t.Fatal(err)
		}
		s.Add(in, b, key, nil)
		newState, newAnnex, err := s.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if state = newState; newAnnex != nil {
			annex = newAnnex
		}
	}
	return s, state, annex
}

func TestStoredFormLosesNothing(t *testing.T) {
	for _, batches := range []int{2, mostUnfiled, 300} {
		want, state, annex := play(t, batches)
		got, err := Decode(state, annex)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("after %d batches: got %+v, %v; want %+v", batches, got, err, want)
		}
	}
}

func TestStreamsAndBatchesAreLimited(t *testing.T) {
	for _, c := range []struct {
		batch func(int) Batch
		want  int
	}{
		{func(i int) Batch { return Batch{Stream: time.Duration(i).String()} }, MaxStreams},
		{func(i int) Batch { return Batch{Seq: i} }, MaxBatches},
	} {
		s, n := New(false, time.Unix(0, 0)), 0
		for isNew := true; isNew && n <= c.want+1; n++ {
			isNew, _ = s.Admit(c.batch(n), time.Unix(int64(n), 0))
		}
		if n-1 != c.want {
			t.Errorf("took %d, want %d", n-1, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	_, state, annex := play(f, 30)
	f.Add(state, annex)
	f.Fuzz(func(t *testing.T, state, annex []byte) {
		if s, err := Decode(state, annex); err == nil && len(s.History()) > MaxHistory {
			t.Error("the history is unbounded")
		}
	})
}

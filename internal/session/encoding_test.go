package session

import (
	"reflect"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
)

var all = must.Get(channels.New(channels.Models{Nets: must.Get(model.Load(model.DefaultName))}))

// unsure is an account that can never tell, and that an untrusted session never changes.
type unsure struct{ Account }

func (u unsure) For(*Visitor) Account { return u }
func (unsure) LockedOut() bool        { return false }
func (unsure) Attempt(bool)           {}

func (unsure) Weigh(c evidence.Channel, in evidence.Input) decide.Weight {
	return decide.Weight{Channel: c.Spec().Name, Count: in.Len(), Evidence: decide.Evidence{Insider: -1, Outsider: -1}}
}

func (unsure) Replayed(c evidence.Channel, in evidence.Input, last int, own *forgery.Sketches) bool {
	return c.Replayed(in, last, forgery.NewKey(nil, ""), &own.Other, nil)
}

// play stores a session after each of its batches, and returns the last forms.
func play(t testing.TB, batches int) (s *Session, state, log []byte) {
	env := Env{unsure{}, all, time.UnixMilli(1e12).UTC(), time.Minute}
	s, typing := New(false, env.Now), simulate.Population{}.Session(0, 0, 20*batches)
	for seq := range batches {
		b := Batch{Seq: uint32(seq), Input: keystrokes.Split(typing.Slice(20*seq, 20*seq+20))}
		if isNew, err := s.Admit(b, env.Now); !isNew {
			t.Fatal(err)
		}
		s.Add(env, b)
		s.Archive(false)
		newState, newLog, err := s.Encode()
		must.Succeed(t, err)
		if state = newState; newLog != nil {
			log = newLog
		}
	}
	return s, state, log
}

func TestStoredFormLosesNothing(t *testing.T) {
	for _, batches := range []int{2, maxUnstored, 300} {
		want, state, log := play(t, batches)
		got := must.Have(Decode(all, state, log))(t)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("after %d batches: got %+v, want %+v", batches, got, want)
		}
	}
}

func TestStreamsAndBatchesAreLimited(t *testing.T) {
	for _, c := range []struct {
		batch func(int) Batch
		want  int
	}{
		{func(i int) Batch { return Batch{Stream: time.Duration(i).String()} }, MaxStreams},
		{func(i int) Batch { return Batch{Seq: uint32(i)} }, MaxBatches},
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
	_, state, log := play(f, 30)
	f.Add(state, log)
	f.Fuzz(func(t *testing.T, state, log []byte) {
		if s, err := Decode(all, state, log); err == nil && len(s.History()) > MaxHistory {
			t.Error("the history is unbounded")
		}
	})
}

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
	"github.com/tactus-auth/tactus/internal/lib/varint"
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
	s.TokenHash = []byte("hash")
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

// fill gives every exported field below v a value of its own.
func fill(v reflect.Value, n *int) {
	switch *n++; {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMilli(int64(*n)).UTC()))
	case v.Type() == reflect.TypeFor[forgery.Seen](): // which is stored apart
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value, n)
			}
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), n)
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanUint():
		v.SetUint(uint64(*n))
	default: // a signed number or a string
		v.Set(reflect.ValueOf(rune(*n * (1 - *n%2*2))).Convert(v.Type()))
	}
}

func TestEveryExportedFieldIsStored(t *testing.T) {
	var want, got Session
	fill(reflect.ValueOf(&want).Elem(), new(int))
	var out varint.Coder
	want.code(&out)
	if got.code(&varint.Coder{In: &varint.Reader{Rest: out.Out}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

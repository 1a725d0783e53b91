package profile

import (
	"bytes"
	"encoding/gob"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

var people = simulate.Population{Seed: 3}

// everything returns a profile with something in each of its fields.
func everything(tb testing.TB) (*Profile, Model) {
	nets, err := model.Load(model.DefaultName)
	must.Succeed(tb, err)
	p, m, now := &Profile{Sketch: []byte("sketch")}, Model{Model: nets}, time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	p.Learn(m, people.Session(0, 0, 1500), now)
	touched := people.Session(0, 1, 20)
	touched.Touches = make([]timeline.Touch, touched.Len())
	p.Learn(m, touched, now)
	if !p.LearnMatch(m, people.Session(0, 2, 400), now) {
		tb.Fatal("the owner's typing is no strong match")
	}
	p.Teach(m, 1<<50, people.Session(0, 3, 30), people.Session(0, 4, 30), now)
	return p, m
}

func storedForm(p *Profile) storedProfile {
	s := storedProfile{LastID: p.LastID, Sketch: p.Sketch}
	for _, d := range p.Devices {
		s.Devices = append(s.Devices, d.stored())
	}
	for _, l := range p.lessons {
		s.Lessons = append(s.Lessons, storedLesson{l.source, l.tentative, l.stored()})
	}
	return s
}

func TestBothFormatsKeepEverything(t *testing.T) {
	p, _ := everything(t)
	packed, err := p.MarshalBinary()
	must.Succeed(t, err)
	old := bytes.NewBuffer([]byte{gobFormat})
	must.Succeed(t, gob.NewEncoder(old).Encode(storedForm(p)))
	for _, data := range [][]byte{packed, old.Bytes()} {
		parsed, err := Parse(data)
		if must.Succeed(t, err); !reflect.DeepEqual(storedForm(parsed), storedForm(p)) {
			t.Errorf("format %d changed the profile", data[0])
		}
	}
	if _, err := Parse(packed[:len(packed)/2]); err == nil {
		t.Error("half a profile was accepted")
	}
}

func TestCachedTemplatesJudgeAsFreshOnesDo(t *testing.T) {
	p, m := everything(t)
	fresh := p.Template(m)
	cached, err := ParseTemplate(m, fresh.Bytes())
	must.Succeed(t, err)
	for subject := range 10 {
		if typing := people.Session(subject, 5, 300); !reflect.DeepEqual(cached.Judge(typing), fresh.Judge(typing)) {
			t.Errorf("cached: %+v; fresh: %+v", cached.Judge(typing), fresh.Judge(typing))
		}
	}
}

func TestCodesKeepSimilarities(t *testing.T) {
	_, m := everything(t)
	a, b := m.Embed(people.Session(0, 0, 900)), m.Embed(people.Session(0, 1, 300))
	unshared := model.Embedding{Person: a.Device, Device: a.Person, Both: a.Both}
	for _, e := range []model.Embedding{a, unshared} {
		got, want := codesOf(e).embedding().Similarity(b), e.Similarity(b)
		if max(math.Abs(got.Person-want.Person), math.Abs(got.Device-want.Device), math.Abs(got.Both-want.Both)) > 0.002 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	p, m := everything(f)
	packed, err := p.MarshalBinary()
	must.Succeed(f, err)
	f.Add(packed[1:])
	f.Add(p.Template(m).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParseTemplate(m, data)
		p, err := Parse(append([]byte{packedFormat}, data...))
		if err != nil {
			return
		}
		again, err := p.MarshalBinary()
		if err == nil {
			_, err = Parse(again)
		}
		must.Succeed(t, err)
	})
}

func BenchmarkEncoding(b *testing.B) {
	p, _ := everything(b)
	data, err := p.MarshalBinary()
	must.Succeed(b, err)
	b.Run("Marshal", func(b *testing.B) {
		for b.Loop() {
			_, _ = p.MarshalBinary()
		}
	})
	b.Run("Parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = Parse(data)
		}
	})
}

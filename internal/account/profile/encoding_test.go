package profile

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

var people = simulate.Population{Seed: 3}

var (
	all    = must.Get(channels.New(channels.Models{Nets: must.Get(model.Load(model.DefaultName))}))
	typing = all.Named(keystrokes.Typing)
)

func typed(subject, session, n int) evidence.Input {
	return keystrokes.Input{Timeline: people.Session(subject, session, n)}
}

// everything returns a profile with something in each of its fields.
func everything(tb testing.TB) *Profile {
	p, now := &Profile{Sketches: []byte("sketch")}, time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	p.Learn(typing, typed(0, 0, 1500), now)
	touched := people.Session(0, 1, 20)
	touched.Touches = make([]timeline.Touch, touched.Len())
	p.Learn(all.Named(keystrokes.Touch), keystrokes.Input{Timeline: touched}, now)
	if p.LearnMatch(typing, typed(0, 2, 400), now) == nil {
		tb.Fatal("the owner's typing is no strong match")
	}
	p.Update(1<<50, typing, typed(0, 3, 30), typed(0, 4, 30), true, now)
	return p
}

func contents(p *Profile) []any {
	list := []any{p.LastID, string(p.Sketches)}
	add := func(d *Device) {
		list = append(list, d.ID, d.Mode, d.Channel.Spec().Name, d.LastUsed, d.given, d.matchedGiven, string(must.Get(json.Marshal(d.Kept()))))
		for _, r := range d.runs {
			list = append(list, r.start, r.Len())
		}
	}
	for _, d := range p.Devices {
		add(d)
	}
	for _, u := range p.updates {
		list = append(list, u.source, u.provisional)
		add(u.Device)
	}
	return list
}

func TestTheStoredFormKeepsEverything(t *testing.T) {
	p := everything(t)
	stored := must.Have(p.MarshalBinary())(t)
	if !slices.Equal(contents(must.Have(Parse(all, stored))(t)), contents(p)) {
		t.Error("storing the profile changed it")
	}
	if _, err := Parse(all, stored[:len(stored)/2]); err == nil {
		t.Error("half a profile was accepted")
	}
}

func TestCachedTemplatesJudgeAsNewOnesDo(t *testing.T) {
	made := everything(t).Template()
	cached := must.Have(ParseTemplate(all, made.Cache(all)))(t)
	for subject := range 10 {
		if probe := NewProbe(typing, typed(subject, 5, 300)); !reflect.DeepEqual(cached.Weigh(probe), made.Weigh(probe)) {
			t.Errorf("cached: %+v; new: %+v", cached.Weigh(probe), made.Weigh(probe))
		}
	}
}

func FuzzParse(f *testing.F) {
	p := everything(f)
	packed, err := p.MarshalBinary()
	must.Succeed(f, err)
	f.Add(packed[1:])
	f.Add(p.Cache(all, p.Template()))
	f.Fuzz(func(t *testing.T, data []byte) {
		outlines, template := SplitCache(data)
		_, _ = ParseOutlines(all, outlines)
		_, _ = ParseTemplate(all, template)
		p, err := Parse(all, append([]byte{format}, data...))
		if err != nil {
			return
		}
		again, err := p.MarshalBinary()
		if err == nil {
			_, err = Parse(all, again)
		}
		must.Succeed(t, err)
	})
}

func BenchmarkEncoding(b *testing.B) {
	p := everything(b)
	data, err := p.MarshalBinary()
	must.Succeed(b, err)
	b.Run("Marshal", func(b *testing.B) {
		for b.Loop() {
			_, _ = p.MarshalBinary()
		}
	})
	b.Run("Parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = Parse(all, data)
		}
	})
}

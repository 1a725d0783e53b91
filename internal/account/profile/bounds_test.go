package profile

import (
	"bytes"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

func TestAnyHistoryLeavesABoundedProfileWithNoTimeOfDay(t *testing.T) {
	spec := typing.Spec()
	people, noon := simulate.Population{Seed: 2}, time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		var p Profile
		for session := range rapid.IntRange(1, 8).Draw(t, "sessions") {
			device := people.Device(rapid.IntRange(0, 9).Draw(t, "device"))
			recording := people.SessionOn(device, 0, session, rapid.IntRange(1, 3000).Draw(t, "keystrokes"))
			p.Learn(typing, keystrokes.Input{Timeline: recording.Map(func(k timeline.Keystroke) timeline.Keystroke {
				return timeline.Keystroke{Press: k.Press + float64(noon.UnixMilli()), Release: k.Release + float64(noon.UnixMilli())}
			})}, noon)
		}

		total := 0
		for _, d := range p.Devices {
			if total += d.Len(); d.Len() == 0 || d.Len() > typing.Spec().PerDevice || d.LastUsed.Hour() != 0 {
				t.Fatalf("a device holds %d keystrokes and was used at %v", d.Len(), d.LastUsed)
			}
			for _, run := range keystrokes.Of(d.Vouched()).Segments {
				if run[0].Press < 0 || run[0].Press >= 1000 {
					t.Fatalf("a run starts at %g ms", run[0].Press)
				}
			}
		}
		if len(p.Devices) > spec.Devices || total > spec.Total {
			t.Fatalf("%d devices hold %d keystrokes", len(p.Devices), total)
		}

		stored, err := p.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := Parse(all, stored)
		if err != nil || !bytes.Equal(parsed.Template().Cache(all), p.Template().Cache(all)) {
			t.Fatalf("storing the profile changed its template; %v", err)
		}
	})
}

func TestReservoirSpreadsOverALongRecording(t *testing.T) {
	const length = 6000
	var r reservoir
	r.add(typing, keystrokes.Input{Timeline: simulate.Population{Seed: 2}.Session(0, 0, length)})
	for r.Len() > typing.Spec().PerDevice {
		r.dropRun(typing.Spec())
	}
	previous := 0
	for _, run := range r.runs {
		if hole := run.start - previous; hole > length/3 {
			t.Errorf("nothing is kept of the %d keystrokes before number %d", hole, run.start)
		}
		previous = run.start
	}
	if length-previous > typing.Spec().Run {
		t.Errorf("the newest run starts at %d", previous)
	}
}

package tactus_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

// splice joins typing on one clock, so that no break shows where the typist changes.
func splice(parts ...timeline.Timeline) timeline.Timeline {
	var keys timeline.Segment
	for _, segment := range timeline.Join(parts...).Segments {
		shift := 0.0
		if len(keys) > 0 {
			shift = math.Round(keys[len(keys)-1].Press + 1500 - segment[0].Press)
		}
		for _, k := range segment {
			keys = append(keys, timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift})
		}
	}
	return timeline.Timeline{Segments: []timeline.Segment{keys}}
}

// keystrokesIn counts those between two positions that are in stretches with a verdict.
func keystrokesIn(a tactus.Authorship, verdict tactus.Verdict, from, to int) (n int) {
	for _, s := range a.Stretches {
		if s.Verdict == verdict {
			n += max(min(s.To, to)-max(s.From, from), 0)
		}
	}
	return n
}

// The strangers use the owner's keyboard, which is the hard case.
func TestAuthorshipOfACrowd(t *testing.T) {
	const subjects = 12
	engine := openIn(t, tactus.Config{})
	var honest, flagged, found, flaggedOnNewDevice int
	for i := range subjects {
		must.Have(engine.Enroll(t.Context(), nameOf(i), crowd.SessionOn(usbKeyboard, i, 0, 900)))(t)
		judge := func(parts ...timeline.Timeline) tactus.Authorship {
			return must.Have(engine.Authorship(t.Context(), tactus.Sample{Account: nameOf(i), Typing: splice(parts...)}))(t)
		}
		own := crowd.SessionOn(usbKeyboard, i, 1, 810)
		mixed := judge(own.Head(410), crowd.SessionOn(usbKeyboard, subjects+i, 1, 300), own.Tail(400))
		found += keystrokesIn(mixed, tactus.Mismatch, 410, 710)
		flagged += keystrokesIn(mixed, tactus.Mismatch, 0, 335) + keystrokesIn(mixed, tactus.Mismatch, 785, 1110)
		honest += keystrokesIn(judge(own), tactus.Match, 0, 810)
		flaggedOnNewDevice += keystrokesIn(judge(crowd.SessionOn(laptopKeyboard, i, 2, 800)), tactus.Mismatch, 0, 800)
		if last := mixed.Stretches[len(mixed.Stretches)-1]; last.To != 1110 || mixed.Keystrokes != 1110 || last.End <= last.Start ||
			mixed.OtherShare != float64(keystrokesIn(mixed, tactus.Mismatch, 0, 1110))/1110 {
			t.Errorf("the stretches do not add up: %+v", mixed)
		}
	}
	if honest < 600*subjects || flagged+flaggedOnNewDevice > 0 || found < 120*subjects {
		t.Errorf("%d of the owners' keystrokes match and %d mismatch, %d on a new device; %d of the strangers' mismatch", honest, flagged, flaggedOnNewDevice, found)
	}
}

func TestAuthorshipWithoutEvidenceIsUncertain(t *testing.T) {
	engine, own := openIn(t, tactus.Config{}), crowd.Session(0, 1, 400)
	must.Have(engine.Enroll(t.Context(), "ann", crowd.Session(0, 0, 900)))(t)
	must.Have(engine.Enroll(t.Context(), "thin", crowd.Session(0, 0, 100)))(t)
	coarse := own
	coarse.TimerStep = 100
	for reason, sample := range map[tactus.Reason]tactus.Sample{
		tactus.NoTyping:         {Account: "ann"},
		tactus.TooFewKeystrokes: {Account: "ann", Typing: own.Head(10)},
		tactus.ThinProfile:      {Account: "thin", Typing: own},
		tactus.NewInputMode:     {Account: "ann", Typing: own.WithoutHolds()},
		tactus.TimerTooCoarse:   {Account: "ann", Typing: coarse},
	} {
		a := must.Have(engine.Authorship(t.Context(), sample))(t)
		if n := sample.Typing.Len(); keystrokesIn(a, tactus.Uncertain, 0, n) != n || !slices.Contains(a.Reasons, reason) {
			t.Errorf("%s: got %+v for %v", reason, a.Stretches, a.Reasons)
		}
	}

	var scripted timeline.Segment
	for i := range 300 {
		scripted = append(scripted, timeline.Keystroke{Press: float64(121 * i), Release: float64(121*i + 60)})
	}
	a := must.Have(engine.Authorship(t.Context(), tactus.Sample{Account: "ann", Typing: splice(own, timeline.Timeline{Segments: []timeline.Segment{scripted}})}))(t)
	if !slices.Contains(a.Reasons, tactus.Automation) || keystrokesIn(a, tactus.Match, 450, 700) > 0 {
		t.Errorf("a program's typing got %+v for %v", a.Stretches, a.Reasons)
	}
	if _, err := engine.Authorship(t.Context(), tactus.Sample{Account: "nobody", Typing: own}); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("an unknown account gave %v", err)
	}
}
